"""Format 1 kept only the nodes' results apart, numbered issues by their order and named nobody."""

from typing import Any


def into_one_store(document: dict[str, Any]) -> None:
    document["origin"] = ""
    for number, issue in enumerate(document["issued"], 1):
        issue["number"] = number
        del issue["flagged"]  # Open questions now stay on one list until they are decided.
    document["results"] = {"nodes": document["results"]}
    for node in document["project"]["nodes"]:
        for correction in node["corrections"]:
            correction["account"] = ""

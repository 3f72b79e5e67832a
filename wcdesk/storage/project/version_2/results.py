"""Format 1 kept only the nodes' results apart from the project, and named nobody in a correction."""

from typing import Any


def into_one_store(document: dict[str, Any]) -> None:
    document["results"] = {"nodes": document["results"]}
    for node in document["project"]["nodes"]:
        for correction in node["corrections"]:
            correction["account"] = ""

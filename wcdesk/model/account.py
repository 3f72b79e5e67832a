"""Who is at work, for the record of what was done."""

import getpass


def account() -> str:
    try:
        return getpass.getuser()
    except (OSError, ImportError, KeyError):  # A service's account may have no name.
        return ""

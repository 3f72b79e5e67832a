"""Errors that the user can mend, as problems."""

import errno

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, Refusal, problem


def problem_of(error: BaseException) -> Problem | None:
    """None for an error that is the program's own fault."""
    if isinstance(error, Refusal):
        return error.problem
    if not isinstance(error, OSError):
        return None
    file = error.filename2 or error.filename or ""
    if error.errno in (errno.ENOSPC, errno.EFBIG):
        return problem(
            "disk-full", N_("The disk is full. Free some space or choose another folder."), file=file
        )
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        message = N_(
            "The file is open in another program, such as Excel, or its folder is read-only. "
            "Close it or choose another folder."
        )
        return problem("locked", message, file=file)
    if error.errno == errno.ENOENT:
        return problem("no-file", N_("There is no such file or folder. Check the name."), file=file)
    return problem(
        "disk", N_("The file could not be used: {cause}"), file=file, cause=error.strerror or error
    )

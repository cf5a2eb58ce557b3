class Conflict(Exception):  # noqa: N818  (Named like Django's own BadRequest and PermissionDenied.)
    """The request is sound, but cannot be met as things stand. The API answers 409."""


class Unavailable(Exception):  # noqa: N818
    """Something that the answer depends on cannot be reached. The API answers 503."""

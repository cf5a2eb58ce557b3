class InputError(Exception):
    """A file cannot be used. The message names the cause and never quotes the content."""


class EncryptedError(InputError):
    """The file may be sound, but no key at hand opens it."""


class TooLargeError(InputError):
    pass

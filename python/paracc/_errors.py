"""What the package raises."""


class Error(Exception):
    """Any failure of paracc."""


class CompileError(Error):
    """The source is refused, or cannot be built. The text is the compiler's."""


class ArgumentError(Error, TypeError, ValueError):
    """A call is refused before it changes anything."""


class RunError(Error, RuntimeError):
    """The device failed, or `sim` or `ref` found a fault."""


class CompileWarning(UserWarning):
    """The compiler's warnings about a source."""

"""The release, and the version of the formats that users store."""

__version__ = "0.1.0"
FORMAT_VERSION = 1

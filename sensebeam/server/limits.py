"""The server's limits. Light enough for `--help`."""

BODY_BYTES = 1_000_000
TEXTS = 10_000
CONNECTIONS = 128
CLIENT_SECONDS = 30  # to send a request, or to read its answer

STATED = (
    f"A request may have {BODY_BYTES:,} bytes (else 413) and {TEXTS:,} texts (else 422). "
    f"With over {CONNECTIONS} connections open, requests get 503. A client is cut off if it takes "
    f"over {CLIENT_SECONDS} seconds to send a request or to read an answer."
)

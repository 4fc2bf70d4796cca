"""The tools with which a model reads documents, for the `grounded` engine and for MCP. See `toolbox`."""

"""What the service can be asked, as plain functions. HTTP routes, OpenAPI and MCP tools are all made from these."""

"""REST, remote MCP and the page, over HTTP."""

"""The site, the HTTP API and MCP: thin surfaces over `Wiki`."""

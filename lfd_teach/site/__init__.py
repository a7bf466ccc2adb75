"""The lessons as static pages whose sliders need no Python. See docs/site.md."""

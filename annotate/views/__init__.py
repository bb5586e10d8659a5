"""Views parse the request, call one action and render."""

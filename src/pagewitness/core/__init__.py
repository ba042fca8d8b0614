"""Plain data and rules that every other layer shares. Nothing here touches a browser."""

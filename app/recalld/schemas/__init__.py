"""Request and reply shapes, shared by routers, services and the client."""

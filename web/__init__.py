"""How people and programs reach Playproof: portal, REST API and WebSockets."""

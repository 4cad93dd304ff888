"""Judging and making images, sounds and models. Only `facts` and `orders` are light to import."""

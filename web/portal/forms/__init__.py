"""The fields that pages ask for. What a value may be is for the services to say."""

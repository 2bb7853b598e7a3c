"""Built-in backends. They use only optest's public names, as a user's would."""

"""Asking a language model, through any server with OpenAI's chat API."""

"""Drafts checks from requirements, and tries each on the live app."""

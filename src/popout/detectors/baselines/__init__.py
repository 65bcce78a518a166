"""The classic methods that the papers compare against, each written from its own paper."""

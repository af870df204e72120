"""The SQL schema, and JSON Schemas generated from the types."""

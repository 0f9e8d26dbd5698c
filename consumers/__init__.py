"""The Kafka daemons. They import the library, never the reverse; docs/kafka.md says how to run them."""

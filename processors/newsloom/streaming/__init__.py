"""Everything that touches Kafka or Faust."""

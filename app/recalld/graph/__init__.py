"""The knowledge graph as pure logic: names and relations in a text, which names are one entity, and the second hop."""

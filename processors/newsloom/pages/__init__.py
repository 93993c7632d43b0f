"""The web page of events and topics: written to a file by `report`, served live by `explore`."""

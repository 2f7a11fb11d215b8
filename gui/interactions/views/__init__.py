"""What the pages of the Traces panel show: diagram, lanes, events and chart."""

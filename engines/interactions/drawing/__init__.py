"""Drawing: a model laid out as a sequence diagram, and written as SVG or PlantUML."""

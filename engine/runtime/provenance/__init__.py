"""How a run came about: as a graph, against another run, and as W3C PROV."""

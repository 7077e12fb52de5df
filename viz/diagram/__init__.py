"""Pictures of graphs and networks.

`draw` goes in three steps: `levels/` makes a *scene*, which says what is shown; `layout/` says
where, with the help of Graphviz; and `render/` paints the marks and writes them out. `auto.py`
tries these until one fits. `Picture` tells how a page finds each Value in the SVG.
"""

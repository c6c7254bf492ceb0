"""Prints rows as PyIceberg reads them: scan.py CATALOG_FILE TABLE@SNAPSHOT..."""

import sys

from pyiceberg.catalog.sql import SqlCatalog

catalog = SqlCatalog("icefold", uri="sqlite:///" + sys.argv[1])
for wanted in sys.argv[2:]:
    name, snapshot = wanted.split("@")
    for row in catalog.load_table(name).scan(snapshot_id=int(snapshot)).to_arrow().to_pylist():
        print(wanted, "|".join(str(value) for value in list(row.values())[:4]))

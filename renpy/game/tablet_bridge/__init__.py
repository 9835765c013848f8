"""Tablet Bridge for Ren'Py 8. A script uses the names in `tablet.rpy`; these modules do not import Ren'Py."""

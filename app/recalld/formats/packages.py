"""The zipped formats: Word, Excel, PowerPoint, OpenDocument and EPUB files are each a zip of XML parts."""

import io
import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from recalld.errors import Invalid, TooLarge
from recalld.formats.reading import LARGEST_UNPACKED

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Relationship(NamedTuple):
    type: str
    """The last word of its address, such as "slide"."""
    part: str


class Package(zipfile.ZipFile):
    """A zipped document that is known to unpack to no more than the limit."""

    def __init__(self, content: bytes, format: str) -> None:
        if content.startswith(_OLE_SIGNATURE):
            raise Invalid(f"The file is encrypted or in an old Office format. Save it as .{format} without a password.")
        super().__init__(io.BytesIO(content))
        # zipfile never unpacks more than a member declares.
        if sum(member.file_size for member in self.infolist()) > LARGEST_UNPACKED:
            raise TooLarge(f"The file unpacks to over {LARGEST_UNPACKED // 2**20} MB. Split it into several.")

    def has(self, part: str) -> bool:
        return part in self.NameToInfo

    def xml(self, part: str) -> Element:
        return ElementTree.fromstring(self.read(part))

    def relationships(self, part: str) -> dict[str, Relationship]:
        """Return the parts that a part of an Office file refers to, by the ids that it uses. "" is the file itself."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            each.attrib["Id"]: Relationship(each.attrib["Type"].rpartition("/")[2], beside(part, each.attrib["Target"]))
            for each in (self.xml(listing) if self.has(listing) else ())
            if each.get("TargetMode") != "External"
        }

    def related(self, part: str, *types: str) -> list[str]:
        return [each.part for each in self.relationships(part).values() if each.type in types and self.has(each.part)]


def beside(part: str, address: str) -> str:
    """Return the name of the part at an address that is relative to another."""
    path = unquote(address.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), path)).lstrip("/")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """Return the attribute of this name in any namespace, or "" if it or the element is missing."""
    found = () if element is None else element.attrib.items()
    return next((value for key, value in found if key.endswith(f"}}{name}")), "")

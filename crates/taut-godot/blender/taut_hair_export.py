"""A Blender add-on that exports hair curves as .tfx, and the bones that carry them as .tfxbone.

Install this file from Preferences > Add-ons > Install from Disk, then use File > Export > Hair Curves.
"""

import os
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ExportHelper
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.interpolate import poly_3d_calc

bl_info = {
    "name": "taut hair export",
    "description": "Exports hair curves as .tfx and .tfxbone",
    "version": (0, 1, 0),
    "blender": (4, 2, 0),
    "location": "File > Export > Hair Curves (.tfx)",
    "category": "Import-Export",
}

# The numbers of points in a strand that TressFX reads.
POINT_COUNTS = (4, 8, 16, 32, 64)
TFX_HEADER_BYTES = 160
BONES_PER_STRAND = 4


class ExportError(Exception):
    """Says why nothing was written, and what to do."""


@dataclass
class Strand:
    """One curve, in Blender's world."""

    points: list[Any]
    uv: tuple[float, float] = (0.0, 0.0)
    weights: dict[str, float] = field(default_factory=dict)


class Scalp:
    """The mesh that curves grow on, with its modifiers applied."""

    def __init__(self, surface: Any, uv_map: str) -> None:
        evaluated = surface.evaluated_get(bpy.context.evaluated_depsgraph_get())
        self.mesh = evaluated.data
        self.groups = [group.name for group in surface.vertex_groups]
        self.uvs = self.mesh.uv_layers.get(uv_map) or self.mesh.uv_layers.active
        self.vertices = [evaluated.matrix_world @ vertex.co for vertex in self.mesh.vertices]
        self.tree = BVHTree.FromPolygons(self.vertices, [tuple(t.vertices) for t in self.mesh.loop_triangles])

    def attach(self, strand: Strand, bones: set[str]) -> None:
        """Gives a strand the texture coordinates and the bone weights of the nearest point to its root."""
        nearest, _, index, _ = self.tree.find_nearest(strand.points[0])
        if nearest is None:
            return
        triangle = self.mesh.loop_triangles[index]
        shares = poly_3d_calc([self.vertices[vertex] for vertex in triangle.vertices], nearest)
        weights: dict[str, float] = defaultdict(float)
        uv = Vector((0.0, 0.0))
        for share, vertex, loop in zip(shares, triangle.vertices, triangle.loops, strict=True):
            if self.uvs:
                uv += share * self.uvs.data[loop].uv
            for entry in self.mesh.vertices[vertex].groups:
                if entry.group < len(self.groups) and self.groups[entry.group] in bones:
                    weights[self.groups[entry.group]] += share * entry.weight
        # Godot counts v from the top.
        strand.uv = (uv.x, 1.0 - uv.y)
        strand.weights = {bone: weight for bone, weight in weights.items() if weight > 0.0}


@contextmanager
def rest_pose() -> Iterator[None]:
    """Holds every armature at rest, which is the pose that bones are measured from."""
    posed = [armature for armature in bpy.data.armatures if armature.pose_position == "POSE"]
    try:
        for armature in posed:
            armature.pose_position = "REST"
        yield
    finally:
        for armature in posed:
            armature.pose_position = "POSE"


def even_curves(curves: Any, count: int) -> list[Strand]:
    """Has Blender apply the modifiers of a copy of the curves, and then space `count` points evenly along each."""
    tree = bpy.data.node_groups.new("taut export", "GeometryNodeTree")
    copy = curves.copy()
    try:
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        kinds = ("NodeGroupInput", "GeometryNodeRealizeInstances", "GeometryNodeResampleCurve", "NodeGroupOutput")
        nodes = [tree.nodes.new(kind) for kind in kinds]
        nodes[2].inputs["Count"].default_value = count
        for before, after in zip(nodes, nodes[1:], strict=False):
            tree.links.new(before.outputs[0], after.inputs[0])
        copy.modifiers.new("taut export", "NODES").node_group = tree
        copy.hide_viewport = False
        bpy.context.scene.collection.objects.link(copy)

        evaluated = copy.evaluated_get(bpy.context.evaluated_depsgraph_get())
        flat = [0.0] * (3 * len(evaluated.data.points))
        if flat:
            evaluated.data.attributes["position"].data.foreach_get("vector", flat)
        world = evaluated.matrix_world.copy()
        points = [world @ Vector(flat[at : at + 3]) for at in range(0, len(flat), 3)]
        return [Strand(points[at : at + count]) for at in range(0, len(points), count)]
    finally:
        bpy.data.objects.remove(copy)
        bpy.data.node_groups.remove(tree)


def parent_bone(thing: Any) -> str | None:
    """The bone that an object, or one of its ancestors, is parented to."""
    while thing and thing.parent_type != "BONE":
        thing = thing.parent
    return str(thing.parent_bone) if thing and thing.parent and thing.parent_bone else None


def read_strands(curves: Any, count: int) -> list[Strand]:
    strands = even_curves(curves, count)
    surface = curves.data.surface or curves.parent
    if surface and surface.type == "MESH":
        armature = surface.find_armature()
        bones = {bone.name for bone in armature.data.bones if bone.use_deform} if armature else set()
        scalp = Scalp(surface, curves.data.surface_uv_map)
        for strand in strands:
            scalp.attach(strand, bones)
    if bone := parent_bone(curves) or parent_bone(surface):
        for strand in strands:
            strand.weights = strand.weights or {bone: 1.0}
    return strands


def tfx_bytes(strands: Sequence[Strand], root_pins: int, pin_tips: bool) -> bytes:
    """Version 4, with y up. A point's fourth number is 0 if it is pinned."""
    count = len(strands[0].points)
    free = [float(index >= root_pins and not (pin_tips and index == count - 1)) for index in range(count)]
    uvs_at = TFX_HEADER_BYTES + 16 * count * len(strands)
    data = bytearray(struct.pack("<f4I", 4.0, len(strands), count, TFX_HEADER_BYTES, uvs_at))
    data += bytes(TFX_HEADER_BYTES - len(data))
    for strand in strands:
        for point, weight in zip(strand.points, free, strict=True):
            data += struct.pack("<4f", point.x, point.z, -point.y, weight)
    for strand in strands:
        data += struct.pack("<2f", *strand.uv)
    return bytes(data)


def tfxbone_bytes(strands: Sequence[Strand]) -> bytes:
    """The bones' names, then each strand's heaviest four."""
    names = sorted({bone for strand in strands for bone in strand.weights})
    numbers = {name: number for number, name in enumerate(names)}
    data = bytearray(struct.pack("<i", len(names)))
    for name, number in numbers.items():
        encoded = name.encode() + b"\0"
        data += struct.pack("<2i", number, len(encoded)) + encoded
    data += struct.pack("<i", len(strands))
    for index, strand in enumerate(strands):
        heaviest = sorted(strand.weights.items(), key=lambda pair: -pair[1])[:BONES_PER_STRAND]
        total = sum(weight for _, weight in heaviest)
        data += struct.pack("<i", index)
        data += b"".join(struct.pack("<if", numbers[name], weight / total) for name, weight in heaviest)
        data += struct.pack("<if", -1, 0.0) * (BONES_PER_STRAND - len(heaviest))
    return bytes(data)


def write_whole(files: dict[Path, bytes]) -> None:
    """Replaces no file until all are written, so that a failure loses nothing and an editor never reads half of one."""
    drafts = {path: path.with_name(f".{path.name}.part") for path in files}
    try:
        for path, data in files.items():
            drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            os.replace(draft, path)
    except OSError as error:
        raise ExportError(f"Cannot write {path}: {error.strerror}; choose another place") from error
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()


def export_hair(
    objects: Sequence[Any], path: str | Path, points: int = 16, root_pins: int = 2, pin_tips: bool = False
) -> list[str]:
    """Writes hair curves objects as one .tfx file, with a .tfxbone beside it if bones move them. Returns warnings."""
    if points not in POINT_COUNTS:
        raise ExportError(f"points is {points}; give one of {POINT_COUNTS}")
    if not 1 <= root_pins < points:
        raise ExportError(f"root_pins is {root_pins}; give 1 to {points - 1}")
    hair = [thing for thing in objects if thing.type == "CURVES"]
    if not hair:
        raise ExportError("No hair curves are selected; convert particle hair or legacy curves to Curves first")
    with rest_pose():
        strands = [strand for curves in hair for strand in read_strands(curves, points)]
    if not strands:
        raise ExportError(f"{', '.join(curves.name for curves in hair)} has no strands; add some in Sculpt Mode")

    files = {Path(path): tfx_bytes(strands, root_pins, pin_tips)}
    loose = sum(not strand.weights for strand in strands)
    if loose < len(strands):
        files[Path(path).with_suffix(".tfxbone")] = tfxbone_bytes(strands)
    write_whole(files)
    if 0 < loose < len(strands):
        return [f"{loose} strand(s) grow where no bone has weight, and will follow none; paint the weights there"]
    return []


class ExportHair(bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Save the selected hair curves for taut or TressFX"""

    bl_idname = "export_scene.taut_hair"
    bl_label = "Export Hair"
    filename_ext = ".tfx"

    # Blender reads its properties from annotations that are not types.
    filter_glob: StringProperty(default="*.tfx", options={"HIDDEN"})  # type: ignore[valid-type]
    points: EnumProperty(  # type: ignore[valid-type]
        name="Points", items=[(str(count), str(count), "Points in each strand") for count in POINT_COUNTS], default="16"
    )
    root_pins: IntProperty(name="Pinned Root Points", default=2, min=1)  # type: ignore[valid-type]
    pin_tips: BoolProperty(name="Pin Tips", description="For hair that is tied")  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[str]:
        try:
            path = bpy.path.abspath(self.filepath)
            warnings = export_hair(context.selected_objects, path, int(self.points), self.root_pins, self.pin_tips)
        except ExportError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for warning in warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


def add_to_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ExportHair.bl_idname, text="Hair Curves (.tfx)")


def register() -> None:
    bpy.utils.register_class(ExportHair)
    bpy.types.TOPBAR_MT_file_export.append(add_to_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(add_to_menu)
    bpy.utils.unregister_class(ExportHair)

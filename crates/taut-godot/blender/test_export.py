"""Run with a Python that has bpy. TAUT is the command, and TAUT_DEMO a command that runs Godot in the demo."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import bpy
import numpy as np

import taut_hair_export
from taut_hair_export import ExportError, export_hair

# Where the strands grow on a flat scalp, which spans -1 to 1 at a height of 1.5.
ROOTS = [(-1.0, 0.0), (-0.5, 0.25), (0.0, -0.5), (0.6, 0.5)]
HEIGHT = 1.5
LENGTH = 0.3
BONES = ("rig:left", "rechts ä")


def link(name, data):
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def make_armature():
    armature = link("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for name, x in zip(BONES, (-1, 1), strict=True):
        bone = armature.data.edit_bones.new(name)
        bone.head, bone.tail = (x, 0, 1), (x, 0.2, HEIGHT)
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def make_scalp(armature):
    """The right bone's weight rises evenly with x, and a group that is no bone covers everything."""
    bpy.ops.mesh.primitive_plane_add(size=2, location=(0, 0, HEIGHT))
    scalp = bpy.context.object
    left, right, mask = (scalp.vertex_groups.new(name=name) for name in (*BONES, "density"))
    for vertex in scalp.data.vertices:
        (right if vertex.co.x > 0 else left).add([vertex.index], 0.8, "REPLACE")
        mask.add([vertex.index], 1.0, "REPLACE")
    scalp.modifiers.new("Armature", "ARMATURE").object = armature
    scalp.parent = armature
    return scalp


def make_hair(scalp):
    """Upright strands whose control points are uneven, and differ in number."""
    hair = link("Hair", bpy.data.hair_curves.new("Hair"))
    counts = [2 + index for index in range(len(ROOTS))]
    hair.data.add_curves(counts)
    places = [(x, y, LENGTH * (i / (n - 1)) ** 1.3) for (x, y), n in zip(ROOTS, counts, strict=True) for i in range(n)]
    hair.data.attributes["position"].data.foreach_set("vector", np.ravel(places))
    hair.data.surface = hair.parent = scalp
    return hair


def read_tfx(path):
    data = path.read_bytes()
    version, strands, points, points_at, uvs_at = struct.unpack_from("<f4I", data)
    assert version == 4.0 and len(data) == uvs_at + 8 * strands
    records = np.frombuffer(data, "<f4", 4 * strands * points, points_at).reshape(strands, points, 4)
    return records, np.frombuffer(data, "<f4", 2 * strands, uvs_at).reshape(strands, 2)


def read_tfxbone(path):
    data, at, names = path.read_bytes(), 4, []
    for _ in range(struct.unpack_from("<i", data)[0]):
        length = struct.unpack_from("<i", data, at + 4)[0]
        names.append(data[at + 8 : at + 7 + length].decode())
        at += 8 + length
    rows = struct.iter_unpack("<i" + "if" * 4, data[at + 4 :])
    return [{names[b]: w for b, w in zip(row[1::2], row[2::2], strict=True) if b >= 0} for row in rows]


def expected_points(count):
    return np.array([[(x, HEIGHT + LENGTH * i / (count - 1), -y) for i in range(count)] for x, y in ROOTS])


class ExportTest(unittest.TestCase):
    def setUp(self):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self.armature = make_armature()
        self.scalp = make_scalp(self.armature)
        self.hair = make_hair(self.scalp)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with spaces")))
        self.tfx, self.tfxbone = self.folder / "hair.tfx", self.folder / "hair.tfxbone"

    def test_points_are_even_in_the_world_with_y_up(self):
        self.assertEqual(export_hair([self.hair, self.scalp], self.tfx, points=8, pin_tips=True), [])
        records, uvs = read_tfx(self.tfx)
        np.testing.assert_allclose(records[..., :3], expected_points(8), atol=1e-5)
        np.testing.assert_array_equal(records[..., 3], [[0, 0, 1, 1, 1, 1, 1, 0]] * len(ROOTS))
        np.testing.assert_allclose(uvs, [((1 + x) / 2, (1 - y) / 2) for x, y in ROOTS], atol=1e-5)

    def test_weights_are_those_of_the_scalp_under_each_root(self):
        export_hair([self.hair], self.tfx)
        weights = read_tfxbone(self.tfxbone)
        self.assertEqual({bone for strand in weights for bone in strand}, set(BONES))
        found = [[strand.get(bone, 0) for bone in BONES] for strand in weights]
        np.testing.assert_allclose(found, [((1 - x) / 2, (1 + x) / 2) for x, _ in ROOTS], atol=1e-5)

    def test_a_posed_character_is_exported_at_rest_and_left_as_it_was(self):
        export_hair([self.hair], self.tfx)
        at_rest = self.tfx.read_bytes(), self.tfxbone.read_bytes()
        self.armature.pose.bones[BONES[0]].location = (1, 2, 3)
        export_hair([self.hair], self.tfx)
        self.assertEqual((self.tfx.read_bytes(), self.tfxbone.read_bytes()), at_rest)
        self.assertEqual(self.armature.data.pose_position, "POSE")
        self.assertEqual((len(bpy.data.objects), len(bpy.data.node_groups), len(self.hair.modifiers)), (3, 0, 0))

    def test_modifiers_are_applied(self):
        tree = bpy.data.node_groups.new("Raise", "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        start, move, end = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeTransform", "NodeGroupOutput"))
        move.inputs["Translation"].default_value = (0, 0, 0.25)
        tree.links.new(start.outputs[0], move.inputs[0])
        tree.links.new(move.outputs[0], end.inputs[0])
        self.hair.modifiers.new("Raise", "NODES").node_group = tree
        export_hair([self.hair], self.tfx)
        np.testing.assert_allclose(read_tfx(self.tfx)[0][..., :3], expected_points(16) + (0, 0.25, 0), atol=1e-5)

    def test_hair_on_a_bone_follows_that_bone(self):
        self.hair.data.surface = None
        self.hair.parent, self.hair.parent_type, self.hair.parent_bone = self.armature, "BONE", BONES[1]
        export_hair([self.hair], self.tfx)
        self.assertEqual(read_tfxbone(self.tfxbone), [{BONES[1]: 1.0}] * len(ROOTS))

    def test_hair_with_no_bones_gets_no_bone_file(self):
        self.scalp.modifiers.clear()
        export_hair([self.hair, make_hair(self.scalp)], self.tfx)
        self.assertEqual(list(self.folder.iterdir()), [self.tfx])
        self.assertEqual(len(read_tfx(self.tfx)[0]), 2 * len(ROOTS))

    def test_unpainted_roots_are_reported(self):
        self.scalp.vertex_groups.remove(self.scalp.vertex_groups[BONES[0]])
        self.assertRegex(export_hair([self.hair], self.tfx)[0], "^1 strand.* no bone has weight")

    def test_a_refused_export_says_why_and_keeps_the_old_file(self):
        self.tfx.write_text("old")
        bald = link("Bald", bpy.data.hair_curves.new("Bald"))
        for objects, path, options, message in [
            ([self.scalp], self.tfx, {}, "No hair curves"),
            ([bald], self.tfx, {}, "Bald has no strands"),
            ([self.hair], self.tfx, {"points": 5}, "points is 5"),
            ([self.hair], self.tfx, {"points": 4, "root_pins": 4}, "root_pins is 4"),
            ([self.hair], self.folder / "absent" / "hair.tfx", {}, "Cannot write .*absent"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(ExportError, message):
                export_hair(objects, path, **options)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])

    def test_the_menu_item_exports_the_selection(self):
        taut_hair_export.register()
        self.addCleanup(taut_hair_export.unregister)
        with self.assertRaisesRegex(RuntimeError, "No hair curves"):
            bpy.ops.export_scene.taut_hair(filepath=str(self.tfx))
        self.hair.select_set(True)
        self.assertEqual(bpy.ops.export_scene.taut_hair(filepath=str(self.tfx), points="4"), {"FINISHED"})
        self.assertEqual(read_tfx(self.tfx)[0].shape, (len(ROOTS), 4, 4))

    @unittest.skipUnless(os.environ.get("TAUT"), "TAUT does not name the command")
    def test_taut_holds_the_exported_style(self):
        export_hair([self.hair], self.tfx)
        dump = self.folder / "points.npy"
        command = [os.environ["TAUT"], "hair", self.tfx, "--motion", "still", "--duration", "0.5", "--dump", dump]
        report = json.loads(subprocess.run([*command, "--json"], check=True, capture_output=True).stdout)
        self.assertEqual((report["guides"], report["vertices"]), (len(ROOTS), 16 * len(ROOTS)))
        np.testing.assert_allclose(np.load(dump)[-1], expected_points(16), atol=1e-4)

    @unittest.skipUnless(os.environ.get("TAUT_DEMO"), "TAUT_DEMO does not run Godot")
    def test_roots_stay_on_the_character_in_godot(self):
        # As many rigs are: turned, and in centimetres.
        self.armature.rotation_euler, self.armature.scale = (0.5, 0, 0.3), (0.01,) * 3
        self.armature.location = (0.1, 0.2, 0.3)
        export_hair([self.hair], self.tfx)
        bpy.ops.export_scene.gltf(filepath=str(self.folder / "character.glb"))
        script = ["--script", "tests/from_blender.gd", "--", self.folder, BONES[1]]
        run = subprocess.run([os.environ["TAUT_DEMO"], *script], capture_output=True, text=True, timeout=60)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        at_rest, moved = json.loads((self.folder / "roots.json").read_text())
        roots = read_tfx(self.tfx)[0][:, 0, :3]
        np.testing.assert_allclose(at_rest, roots, atol=1e-5)
        # The script lifts the right bone by 0.1 m.
        np.testing.assert_allclose(moved - roots, [(0, 0.1 * (1 + x) / 2, 0) for x, _ in ROOTS], atol=1e-4)


if __name__ == "__main__":
    unittest.main()

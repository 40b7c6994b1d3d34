use base64::Engine;
use taut_formats::read_mesh;
use taut_scene::{Bounds, Mesh, Vec3};

use crate::folder::{CUBE_OBJ, Folder, assert_near, assert_says};

/// An L of area 3 and height 1. Its caps are single concave faces, which a fan from the first corner would overshoot.
const L_OBJ: &str = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nv 2 1 1\nv 1 1 1\nv 1 2 1\nv 0 2 1\nv 0 0 1\nv 2 0 1\n\
    f 6 5 4 3 2 1\nf 7 8 9 10 11 12\nf 1 2 8 7\nf 2 3 9 8\nf 3 4 10 9\nf 4 5 11 10\nf 5 6 12 11\nf 6 1 7 12\n";

fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Mesh, String> {
    read_mesh(Folder::with(&[]).put(name, contents)).map_err(|error| error.to_string())
}

pub fn cube() -> Mesh {
    read("cube.obj", CUBE_OBJ).unwrap()
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize]))
}

/// Negative for a mesh that is inside out.
fn signed_volume(mesh: &Mesh) -> f64 {
    corners(mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

fn floats(points: &[Vec3]) -> Vec<u8> {
    points.iter().flat_map(|point| point.to_array()).flat_map(|x| (x as f32).to_le_bytes()).collect()
}

/// Its title starts with "solid", as many exporters' do.
pub fn binary_stl(mesh: &Mesh) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid cube").into_bytes();
    bytes.extend((mesh.triangles.len() as u32).to_le_bytes());
    corners(mesh).for_each(|[a, b, c]| bytes.extend([floats(&[Vec3::ZERO, a, b, c]), vec![0, 0]].concat()));
    bytes
}

pub fn text_stl(mesh: &Mesh) -> String {
    let vertex = |Vec3 { x, y, z }| format!("  VERTEX {x:e} {y:e} {z:e}\r\n");
    let facets: String = corners(mesh)
        .map(|t| format!("FACET NORMAL 0 0 0\r\nOUTER LOOP\r\n{}ENDLOOP\r\nENDFACET\r\n", t.map(vertex).concat()))
        .collect();
    format!("SOLID cube\r\n{facets}ENDSOLID cube\r\n")
}

/// A box of 100 × 200 × 300 mm with y up, placed by `nodes`.
pub fn collada(nodes: &str) -> String {
    format!(
        r##"<COLLADA><asset><unit meter="0.001"/><up_axis>Y_UP</up_axis></asset>
        <library_effects><effect id="e"><phong><diffuse><color>1 0 0 1</color></diffuse></phong></effect></library_effects>
        <library_materials><material id="red"><instance_effect url="#e"/></material></library_materials>
        <library_geometries><geometry id="box"><mesh>
          <source id="points"><float_array>0 0 0 100 0 0 100 200 0 0 200 0 0 0 300 100 0 300 100 200 300 0 200 300</float_array></source>
          <vertices id="corners"><input semantic="POSITION" source="#points"/></vertices>
          <polylist material="paint"><input semantic="NORMAL" offset="0"/><input semantic="VERTEX" source="#corners" offset="1"/>
            <vcount>4 4 4 4 4 4</vcount>
            <p>9 0 9 3 9 2 9 1 9 4 9 5 9 6 9 7 9 0 9 1 9 5 9 4 9 1 9 2 9 6 9 5 9 2 9 3 9 7 9 6 9 3 9 0 9 4 9 7</p></polylist>
        </mesh></geometry></library_geometries>
        <library_nodes><node id="box"><instance_geometry url="#box"><bind_material><technique_common>
          <instance_material symbol="paint" target="#red"/></technique_common></bind_material></instance_geometry></node></library_nodes>
        <library_visual_scenes><visual_scene id="s"><node id="top">{nodes}<instance_node url="#box"/></node></visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#s"/></scene></COLLADA>"##
    )
}

/// The unit cube under a mirrored, doubled and shifted node, as JSON with an embedded buffer and as binary.
pub fn gltf() -> (String, Vec<u8>) {
    let mesh = cube();
    let mut buffer = floats(&mesh.vertices);
    buffer.extend(mesh.triangles.as_flattened().iter().flat_map(|&corner| (corner as u16).to_le_bytes()));
    let json = |uri: String| {
        format!(
            r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],
            "nodes":[{{"matrix":[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1],"children":[1]}},{{"scale":[-2,1,1],"mesh":0}}],
            "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1}}]}}],
            "accessors":[{{"bufferView":0,"componentType":5126,"count":8,"type":"VEC3"}},
                {{"bufferView":1,"componentType":5123,"count":36,"type":"SCALAR"}}],
            "bufferViews":[{{"buffer":0,"byteLength":96}},{{"buffer":0,"byteOffset":96,"byteLength":72}}],
            "buffers":[{{{uri}"byteLength":168}}]}}"#
        )
    };
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let binary =
        [&b"glTF\x02\0\0\0\0\0\0\0"[..], &chunk(b"JSON", json(String::new()).as_bytes()), &chunk(b"BIN\0", &buffer)]
            .concat();
    let encoded = base64::engine::general_purpose::STANDARD.encode(&buffer);
    (json(format!(r#""uri":"data:application/octet-stream;base64,{encoded}","#)), binary)
}

#[test]
fn obj_and_both_kinds_of_stl_give_the_same_cube() {
    let mesh = cube();
    assert_eq!((mesh.vertices.len(), mesh.triangles.len()), (8, 12));
    assert!((signed_volume(&mesh) - 1.0).abs() < 1e-12);
    assert_eq!(read("cube.STL", binary_stl(&mesh)).unwrap(), mesh);
    assert_eq!(read("cube.stl", text_stl(&mesh)).unwrap(), mesh);
}

#[test]
fn obj_faces_may_count_backwards_carry_normals_and_continue() {
    let mesh = read("t.obj", "v 0 0 0 1\nv 1 0 0 # x\nv 0 1 0 0.5 0.5 0.5\nvn 0 0 1\nf -3//1 2/1/1 \\\n -1\n").unwrap();
    assert_eq!(mesh.triangles, [[0, 1, 2]]);
}

#[test]
fn a_concave_face_is_covered_exactly() {
    let area: f64 = corners(&read("l.obj", L_OBJ).unwrap()).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert!((area - 14.0).abs() < 1e-12);
}

#[test]
fn collada_applies_its_unit_and_node_transforms_but_not_its_up_axis() {
    let extent = |nodes: &str| {
        let mesh = read("box.dae", collada(nodes)).unwrap();
        assert!((signed_volume(&mesh) - 0.006).abs() < 1e-12);
        Bounds::around(mesh.vertices).unwrap().max
    };
    assert_near(extent(""), [0.1, 0.2, 0.3]);
    assert_near(extent("<translate>0 0 1000</translate><rotate>0 0 1 90</rotate>"), [0.0, 0.1, 1.3]);
    assert_near(extent("<matrix>-1 0 0 500 0 1 0 0 0 0 1 0 0 0 0 1</matrix>"), [0.5, 0.2, 0.3]);
}

#[test]
fn a_mirrored_scale_in_a_urdf_keeps_the_volume_positive() {
    for (scale, top) in [("1 1 1", 0.2), ("1 -1 1", 0.0)] {
        let shape = format!("<geometry><mesh filename='box.dae' scale='{scale}'/></geometry>");
        let robot =
            format!("<robot><link name='world'><collision>{shape}</collision><visual>{shape}</visual></link></robot>");
        let scene = Folder::with(&[("r.urdf", &robot), ("box.dae", &collada(""))]).load("r.urdf").scene;
        let taut_scene::Geometry::Mesh(mesh) = &scene.bodies[0].colliders[0].geometry else { panic!("not a mesh") };
        assert!((signed_volume(mesh) - 0.006).abs() < 1e-12);
        assert_near(scene.bodies[0].bounds().unwrap().max, [0.1, top, 0.3]);
        assert_eq!(scene.bodies[0].visuals[0].color, Some([1.0, 0.0, 0.0, 1.0]));
    }
}

#[test]
fn gltf_applies_its_node_transforms_as_text_and_as_binary() {
    let (text, binary) = gltf();
    let mesh = read("cube.gltf", text).unwrap();
    assert!((signed_volume(&mesh) - 2.0).abs() < 1e-12);
    assert_near(Bounds::around(mesh.vertices.clone()).unwrap().min, [-2.0, 0.0, 5.0]);
    assert_eq!(read("cube.glb", binary).unwrap(), mesh);
}

#[test]
fn triangles_with_no_area_are_dropped() {
    assert_eq!(read("cube.obj", format!("{CUBE_OBJ}f 1 1 2\nf 1 2\n")).unwrap(), cube());
}

#[test]
fn broken_meshes_are_refused_with_the_cause() {
    let stl = binary_stl(&cube());
    let mut not_finite = cube();
    not_finite.vertices[0].x = f64::NAN;
    let cases: [(&str, Vec<u8>, &str); 11] = [
        ("m.obj", format!("{CUBE_OBJ}f 1 2 9").into(), "m.obj:15: f = 1 2 9"),
        ("m.obj", "v 0 nan 0".into(), "m.obj:1: v = 0 nan 0"),
        ("m.obj", "v 0 0 0".into(), "no triangle"),
        ("m.stl", stl[..stl.len() - 10].into(), "cut off"),
        ("m.stl", binary_stl(&not_finite), "not finite"),
        ("m.stl", text_stl(&cube()).replace("ENDSOLID", "").into(), "cut off"),
        ("m.dae", collada("<instance_node url='#top'/>").into(), "contain themselves"),
        ("m.dae", collada("").replace("9 7</p>", "9 8</p>").into(), "past the last vertex"),
        ("m.gltf", gltf().0.replace(r#""mesh":0"#, r#""children":[0]"#).into(), "contain themselves"),
        ("m.gltf", gltf().0.replace(r#""count":8"#, r#""count":9"#).into(), "damaged"),
        ("m.fbx", Vec::new(), "export it as"),
    ];
    for (name, contents, words) in cases {
        assert_says(&read(name, contents).unwrap_err(), &[name, words]);
    }
}

#[cfg(feature = "decompose")]
#[test]
fn decomposition_keeps_the_hollow_that_a_hull_would_fill() {
    let volume = |most: u32| {
        let model = format!(
            "<sdf version='1.11'><model name='m'><link name='l'><collision name='c'><geometry>
            <mesh optimization='convex_decomposition'><uri>l.obj</uri><convex_decomposition>
            <max_convex_hulls>{most}</max_convex_hulls><voxel_resolution>8000</voxel_resolution>
            </convex_decomposition></mesh></geometry></collision></link></model></sdf>"
        );
        let scene = Folder::with(&[("m.sdf", &model), ("l.obj", L_OBJ)]).load("m.sdf").scene;
        scene.bodies[0].colliders[0].geometry.inertial(1.0).mass
    };
    assert!((volume(1) - 3.5).abs() < 1e-9);
    // The cut may miss the corner by one layer of the 19 voxels along the side of 2.
    assert!((3.0..3.0 + 2.001 / 19.0).contains(&volume(2)), "{}", volume(2));
}

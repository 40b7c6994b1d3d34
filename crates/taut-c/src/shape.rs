//! Shapes. Simple ones are plain values, so that a query or a collider needs nothing freed.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use taut::{Error, Pose, Shape, ShapeView};

use crate::enums::{c_enum, checked};
use crate::math::{TautPose, TautVec3};
use crate::pointers::{slice, text};
use crate::status::{TautStatus, answer, destroy, give};

/// The kinds from TAUT_SHAPE_KIND_TRIANGLE on have data.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TautShapeKind {
    Sphere,
    Box,
    Capsule,
    Cylinder,
    Cone,
    Ellipsoid,
    Plane,
    Triangle,
    Hull,
    Mesh,
    HeightField,
    Compound,
}

c_enum!(TautShapeKind ends with Compound);

/// What a taut_shape_create_ function built. It never changes, and any number of colliders and threads can share it.
pub struct TautShapeData(Shape);

/// A solid or a surface, in its own frame. Its sizes are checked where it is used. One with data needs
/// taut_shape_destroy, which you may call as soon as its colliders are added.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautShape {
    pub kind: MaybeUninit<TautShapeKind>,
    /// Of a sphere, a capsule, a cylinder or a cone.
    pub radius: f32,
    /// Of a cylinder, a cone, or a capsule's straight part.
    pub length: f32,
    /// A box's full lengths, or an ellipsoid's radii.
    pub size: TautVec3,
    pub data: *mut TautShapeData,
}

/// One shape of a compound, which may be any but a plane.
#[repr(C)]
pub struct TautPart {
    pub shape: TautShape,
    pub pose: TautPose,
}

/// Triangles that share vertices.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TautMesh {
    pub vertices: *const TautVec3,
    pub vertex_count: usize,
    /// Three for each triangle, anticlockwise as seen from outside.
    pub indices: *const u32,
    pub triangle_count: usize,
}

impl TautMesh {
    unsafe fn slices<'a>(self) -> Result<(&'a [TautVec3], &'a [[u32; 3]]), Error> {
        let vertices = slice("vertices", self.vertices, self.vertex_count)?;
        Ok((vertices, slice("indices", self.indices.cast(), self.triangle_count)?))
    }

    pub(crate) unsafe fn to_plain(self) -> Result<taut_scene::Mesh, Error> {
        let (vertices, triangles) = self.slices()?;
        Ok(taut_scene::Mesh::new(vertices.iter().map(|&vertex| vertex.into()).collect(), triangles.to_vec()))
    }
}

impl TautShape {
    fn round(kind: TautShapeKind, radius: f32, length: f32) -> Self {
        Self { kind: MaybeUninit::new(kind), radius, length, size: TautVec3::default(), data: std::ptr::null_mut() }
    }

    fn sized(kind: TautShapeKind, size: TautVec3) -> Self {
        Self { size, ..Self::round(kind, 0.0, 0.0) }
    }

    pub(crate) unsafe fn get(self) -> Result<Shape, Error> {
        match checked("the shape's kind", self.kind)? {
            TautShapeKind::Sphere => Shape::sphere(self.radius),
            TautShapeKind::Box => Shape::cuboid(self.size),
            TautShapeKind::Capsule => Shape::capsule(self.radius, self.length),
            TautShapeKind::Cylinder => Shape::cylinder(self.radius, self.length),
            TautShapeKind::Cone => Shape::cone(self.radius, self.length),
            TautShapeKind::Ellipsoid => Shape::ellipsoid(self.size),
            TautShapeKind::Plane => Ok(Shape::plane()),
            _ => self.data.as_ref().map(|data| data.0.clone()).ok_or_else(|| {
                Error::invalid("the shape's data", "null", "give a shape that was created, and not yet destroyed")
            }),
        }
    }
}

/// One that is refused wherever it is used.
impl Default for TautShape {
    fn default() -> Self {
        Self::round(TautShapeKind::Mesh, 0.0, 0.0)
    }
}

impl From<Shape> for TautShape {
    fn from(shape: Shape) -> Self {
        let kind = match shape.view() {
            ShapeView::Sphere { radius } => return taut_sphere(radius),
            ShapeView::Cuboid { size } => return taut_box(size.into()),
            ShapeView::Capsule { radius, length } => return taut_capsule(radius, length),
            ShapeView::Cylinder { radius, length } => return taut_cylinder(radius, length),
            ShapeView::Cone { radius, length } => return taut_cone(radius, length),
            ShapeView::Ellipsoid { radii } => return taut_ellipsoid(radii.into()),
            ShapeView::Plane => return taut_plane(),
            ShapeView::Triangle { .. } => TautShapeKind::Triangle,
            ShapeView::Hull { .. } => TautShapeKind::Hull,
            ShapeView::Mesh { .. } => TautShapeKind::Mesh,
            ShapeView::HeightField { .. } => TautShapeKind::HeightField,
            // A kind that C has no name for is still carried as data.
            _ => TautShapeKind::Compound,
        };
        Self { data: Box::into_raw(Box::new(TautShapeData(shape))), ..Self::round(kind, 0.0, 0.0) }
    }
}

/// A ball.
#[unsafe(no_mangle)]
pub extern "C" fn taut_sphere(radius: f32) -> TautShape {
    TautShape::round(TautShapeKind::Sphere, radius, 0.0)
}

/// A box of these full lengths.
#[unsafe(no_mangle)]
pub extern "C" fn taut_box(size: TautVec3) -> TautShape {
    TautShape::sized(TautShapeKind::Box, size)
}

/// A capsule along z. `length` is that of its straight part.
#[unsafe(no_mangle)]
pub extern "C" fn taut_capsule(radius: f32, length: f32) -> TautShape {
    TautShape::round(TautShapeKind::Capsule, radius, length)
}

/// A cylinder along z.
#[unsafe(no_mangle)]
pub extern "C" fn taut_cylinder(radius: f32, length: f32) -> TautShape {
    TautShape::round(TautShapeKind::Cylinder, radius, length)
}

/// A cone with its base at z = -length / 2 and its tip at z = length / 2.
#[unsafe(no_mangle)]
pub extern "C" fn taut_cone(radius: f32, length: f32) -> TautShape {
    TautShape::round(TautShapeKind::Cone, radius, length)
}

/// An ellipsoid with these radii along x, y and z.
#[unsafe(no_mangle)]
pub extern "C" fn taut_ellipsoid(radii: TautVec3) -> TautShape {
    TautShape::sized(TautShapeKind::Ellipsoid, radii)
}

/// Endless ground, solid below z = 0.
#[unsafe(no_mangle)]
pub extern "C" fn taut_plane() -> TautShape {
    TautShape::round(TautShapeKind::Plane, 0.0, 0.0)
}

/// One triangle, which collides on both sides and has no mass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_triangle(
    a: TautVec3,
    b: TautVec3,
    c: TautVec3,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || Ok(Shape::triangle(a, b, c)?.into()))
}

/// The convex hull of some points, with at most `most_faces` faces, or with 0 any number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_hull(
    points: *const TautVec3,
    count: usize,
    most_faces: usize,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || {
        let points = slice("points", points, count)?.iter().copied();
        Ok(if most_faces == 0 { Shape::hull(points) } else { Shape::simplified_hull(points, most_faces) }?.into())
    })
}

/// A surface of triangles, for fixed or moving bodies. A closed one has the mass of its solid, and pushes out what is
/// inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_mesh(mesh: TautMesh, shape: *mut TautShape) -> TautStatus {
    give(shape, || {
        let (vertices, triangles) = mesh.slices()?;
        Ok(Shape::mesh(vertices.iter().copied(), triangles)?.into())
    })
}

/// The mesh in an OBJ, STL, COLLADA or glTF file, or its convex hull.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_from_file(
    path: *const c_char,
    convex: bool,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || {
        let mesh = taut_formats::read_mesh(text("path", path)?)?;
        let vertices = mesh.vertices.iter().map(|&vertex| TautVec3::from(vertex));
        Ok(if convex { Shape::hull(vertices) } else { Shape::mesh(vertices, &mesh.triangles) }?.into())
    })
}

/// Terrain: heights along z over a grid that is centred on the origin and spans `size_x` by `size_y`. They come row by
/// row, from the least x and y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_height_field(
    heights: *const f32,
    columns: usize,
    rows: usize,
    size_x: f32,
    size_y: f32,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || {
        let heights = slice("heights", heights, columns.saturating_mul(rows))?;
        Ok(Shape::height_field(columns, [size_x, size_y], heights)?.into())
    })
}

/// A copy of a height field with a rectangle of its heights replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_with_heights(
    field: TautShape,
    first_column: usize,
    first_row: usize,
    heights: *const f32,
    columns: usize,
    rows: usize,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || {
        let heights = slice("heights", heights, columns.saturating_mul(rows))?;
        Ok(field.get()?.with_heights([first_column, first_row], columns, heights)?.into())
    })
}

/// A copy of a height field with holes in these cells and no others. `cells` has a column and a row for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_with_holes(
    field: TautShape,
    cells: *const usize,
    hole_count: usize,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || Ok(field.get()?.with_holes(slice("cells", cells.cast(), hole_count)?.iter().copied())?.into()))
}

/// Any number of shapes that act as one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_compound(
    parts: *const TautPart,
    count: usize,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || {
        let parts = slice("parts", parts, count)?.iter().enumerate().map(|(index, part)| {
            let shape = part.shape.get().map_err(|error| error.of(format_args!("part {index}")))?;
            Ok((Pose::from(part.pose).to_real(), shape))
        });
        Ok(Shape::compound(parts.collect::<Result<Vec<_>, Error>>()?)?.into())
    })
}

/// A shape stretched along its own axes, or an error if that cannot be exact. A negative factor mirrors it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_create_scaled(
    original: TautShape,
    factors: TautVec3,
    shape: *mut TautShape,
) -> TautStatus {
    give(shape, || Ok(original.get()?.scaled(factors)?.into()))
}

/// Gives a shape's volume, in m^3. It is zero for one that encloses nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_get_volume(shape: TautShape, volume: *mut f64) -> TautStatus {
    answer(volume, || Ok(shape.get()?.volume()))
}

/// Frees a shape's data, if it has any. Its copies may no longer be used, but its colliders go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_shape_destroy(shape: *mut TautShape) {
    if let Some(shape) = shape.as_mut() {
        destroy(std::mem::take(&mut shape.data));
    }
}

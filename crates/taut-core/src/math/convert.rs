//! Conversions to and from the types of `glam` and `mint`, so that any argument that takes a vector takes theirs.
//!
//! Either precision converts to either, since `Real` and world positions differ.

use crate::Vec3;

/// Lets a borrowed list serve as a shape's points.
impl<T: Copy> From<&[T; 3]> for Vec3<T> {
    fn from(parts: &[T; 3]) -> Self {
        Self::from(*parts)
    }
}

/// Lets a borrowed list serve as a shape's points.
impl<T: Copy> From<&Self> for Vec3<T> {
    fn from(vector: &Self) -> Self {
        *vector
    }
}

#[cfg(any(feature = "glam032", feature = "glam033", feature = "glam034", feature = "mint"))]
macro_rules! vectors {
    ($theirs:ty: $($vector:ty),*) => {$(
        vectors!(f32, $theirs, $vector);
        vectors!(f64, $theirs, $vector);
    )*};
    ($ours:ty, $theirs:ty, $vector:ty) => {
        impl From<$vector> for Vec3<$ours> {
            fn from(v: $vector) -> Self {
                Self::new(v.x as $ours, v.y as $ours, v.z as $ours)
            }
        }

        impl From<&$vector> for Vec3<$ours> {
            fn from(v: &$vector) -> Self {
                Self::from(*v)
            }
        }

        impl From<Vec3<$ours>> for $vector {
            fn from(v: Vec3<$ours>) -> Self {
                Self::from([v.x as $theirs, v.y as $theirs, v.z as $theirs])
            }
        }
    };
}

#[cfg(any(feature = "glam032", feature = "glam033", feature = "glam034"))]
macro_rules! glam {
    ($glam:ident) => {
        vectors!(f32: $glam::Vec3, $glam::Vec3A);
        vectors!(f64: $glam::DVec3);
        glam!(f32, f64: f32, $glam::Quat, $glam::Affine3A, $glam::Mat4);
        glam!(f32, f64: f64, $glam::DQuat, $glam::DAffine3, $glam::DMat4);
    };
    ($($ours:ty),*: $theirs:ty, $quat:ty, $affine:ty, $matrix:ty) => {$(
        impl From<$quat> for crate::Quat<$ours> {
            fn from(q: $quat) -> Self {
                Self::new(q.w as $ours, q.x as $ours, q.y as $ours, q.z as $ours)
            }
        }

        impl From<crate::Quat<$ours>> for $quat {
            fn from(q: crate::Quat<$ours>) -> Self {
                Self::from_xyzw(q.x as $theirs, q.y as $theirs, q.z as $theirs, q.w as $theirs)
            }
        }

        impl From<crate::Pose<$ours>> for $affine {
            fn from(pose: crate::Pose<$ours>) -> Self {
                Self::from_rotation_translation(pose.rotation.into(), pose.position.into())
            }
        }

        impl From<crate::Pose<$ours>> for $matrix {
            fn from(pose: crate::Pose<$ours>) -> Self {
                Self::from_rotation_translation(pose.rotation.into(), pose.position.into())
            }
        }
    )*};
}

#[cfg(feature = "glam032")]
glam!(glam032);
#[cfg(feature = "glam033")]
glam!(glam033);
#[cfg(feature = "glam034")]
glam!(glam034);

#[cfg(feature = "mint")]
mod with_mint {
    use crate::{Quat, Vec3};

    macro_rules! rotations {
        ($($ours:ty),*: $theirs:ty) => {$(
            impl From<mint::Quaternion<$theirs>> for Quat<$ours> {
                fn from(mint::Quaternion { s, v }: mint::Quaternion<$theirs>) -> Self {
                    Self::new(s as $ours, v.x as $ours, v.y as $ours, v.z as $ours)
                }
            }

            impl From<Quat<$ours>> for mint::Quaternion<$theirs> {
                fn from(q: Quat<$ours>) -> Self {
                    Self { s: q.w as $theirs, v: q.vector().into() }
                }
            }
        )*};
    }

    vectors!(f32: mint::Vector3<f32>, mint::Point3<f32>);
    vectors!(f64: mint::Vector3<f64>, mint::Point3<f64>);
    rotations!(f32, f64: f32);
    rotations!(f32, f64: f64);
}

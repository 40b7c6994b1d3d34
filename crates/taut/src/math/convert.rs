//! Conversions to and from the types of `glam` and `mint`, so that any argument that takes a vector takes theirs.

#[cfg(feature = "glam")]
mod with_glam {
    use crate::{Pose, Quat, Vec3};

    /// Either precision converts to either, since `Real` and world positions differ.
    macro_rules! convert {
        ($($ours:ty),*: $vector:ty, $quat:ty, $affine:ty, $theirs:ty) => {$(
            impl From<$vector> for Vec3<$ours> {
                fn from(v: $vector) -> Self {
                    Self::new(v.x as $ours, v.y as $ours, v.z as $ours)
                }
            }

            impl From<Vec3<$ours>> for $vector {
                fn from(v: Vec3<$ours>) -> Self {
                    Self::new(v.x as $theirs, v.y as $theirs, v.z as $theirs)
                }
            }

            impl From<$quat> for Quat<$ours> {
                fn from(q: $quat) -> Self {
                    Self::new(q.w as $ours, q.x as $ours, q.y as $ours, q.z as $ours)
                }
            }

            impl From<Quat<$ours>> for $quat {
                fn from(q: Quat<$ours>) -> Self {
                    Self::from_xyzw(q.x as $theirs, q.y as $theirs, q.z as $theirs, q.w as $theirs)
                }
            }

            impl From<Pose<$ours>> for $affine {
                fn from(pose: Pose<$ours>) -> Self {
                    Self::from_rotation_translation(pose.rotation.into(), pose.position.into())
                }
            }
        )*};
    }

    convert!(f32, f64: glam::Vec3, glam::Quat, glam::Affine3A, f32);
    convert!(f32, f64: glam::DVec3, glam::DQuat, glam::DAffine3, f64);
}

#[cfg(feature = "mint")]
mod with_mint {
    use crate::{Quat, Vec3};

    macro_rules! convert {
        ($($kind:ident),*) => {$(
            impl<T> From<mint::$kind<T>> for Vec3<T> {
                fn from(mint::$kind { x, y, z }: mint::$kind<T>) -> Self {
                    Self { x, y, z }
                }
            }

            impl<T> From<Vec3<T>> for mint::$kind<T> {
                fn from(Vec3 { x, y, z }: Vec3<T>) -> Self {
                    Self { x, y, z }
                }
            }
        )*};
    }

    convert!(Vector3, Point3);

    impl<T> From<mint::Quaternion<T>> for Quat<T> {
        fn from(mint::Quaternion { s, v }: mint::Quaternion<T>) -> Self {
            Self { w: s, x: v.x, y: v.y, z: v.z }
        }
    }

    impl<T> From<Quat<T>> for mint::Quaternion<T> {
        fn from(Quat { w, x, y, z }: Quat<T>) -> Self {
            Self { s: w, v: mint::Vector3 { x, y, z } }
        }
    }
}

//! Rays, swept shapes, overlaps and nearest points.

use taut::{BodyId, Error, Pose, QueryFilter, Ray, Vec3};
use wasm_bindgen::prelude::*;

use crate::Thrown;
use crate::options::build;
use crate::read::{Layers, Point, read};
use crate::shapes::Shape;
use crate::world::World;
use crate::write::{Handles, Write, list};

struct Query {
    /// In m.
    reach: f32,
    filter: QueryFilter<'static>,
    excluded: Vec<BodyId>,
}

impl Query {
    fn new(options: &JsValue, default_reach: f32) -> Result<Self, Error> {
        build("options", options, |options| {
            let mut filter = options.flag("sensors", QueryFilter::SOLID, QueryFilter::with_sensors);
            filter = options.apply("layers", filter, |filter, Layers(layers)| filter.with_layers(layers));
            let reach = options.take("maxDistance").unwrap_or(default_reach);
            Ok(Self { reach, filter, excluded: options.take("exclude").unwrap_or_default() })
        })
    }

    fn filter(&self) -> QueryFilter<'_> {
        self.filter.without(&self.excluded)
    }

    fn ray(&self, origin: Point, direction: &JsValue) -> Result<Ray, Error> {
        Ray::new(origin, read::<Vec3>("direction", direction)?, self.reach)
    }
}

#[wasm_bindgen]
impl World {
    /// The first hit, or with `all` a list of each collider's.
    pub fn cast_ray(
        &self,
        handles: &Handles,
        origin: &JsValue,
        direction: &JsValue,
        options: &JsValue,
        all: bool,
    ) -> Thrown {
        let query = Query::new(options, f32::INFINITY)?;
        let ray = query.ray(read("origin", origin)?, direction)?;
        if all {
            return Ok(list(handles, self.get()?.cast_ray_all(ray, query.filter())));
        }
        Ok(self.get()?.cast_ray(ray, query.filter()).write(handles))
    }

    pub fn cast_shape(
        &self,
        handles: &Handles,
        shape: &Shape,
        pose: &JsValue,
        direction: &JsValue,
        options: &JsValue,
    ) -> Thrown {
        let query = Query::new(options, f32::INFINITY)?;
        let Pose { position, rotation } = shape.placed(read("pose", pose)?);
        let path = query.ray(position, direction)?;
        Ok(self.get()?.cast_shape(&shape.engine, rotation.to_real(), path, query.filter())?.write(handles))
    }

    pub fn overlaps(&self, handles: &Handles, shape: &Shape, pose: &JsValue, options: &JsValue) -> Thrown {
        let query = Query::new(options, 0.0)?;
        let pose = shape.placed(read("pose", pose)?);
        Ok(list(handles, self.get()?.near_shape(&shape.engine, pose, query.reach, query.filter())?))
    }

    pub fn closest_point(&self, handles: &Handles, point: &JsValue, options: &JsValue) -> Thrown {
        let query = Query::new(options, f32::INFINITY)?;
        let point: Point = read("point", point)?;
        Ok(self.get()?.closest_point(point, query.reach, query.filter())?.write(handles))
    }
}

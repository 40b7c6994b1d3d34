//! Reads an options object key by key, and refuses any key that nothing asked for.

use js_sys::{Array, Object, Reflect};
use taut::{Error, Filter, Pose, Quat, Softness};
use wasm_bindgen::prelude::*;

use crate::read::{Layers, Point, Read, refusal};

pub struct Options<'a> {
    /// What an error calls the object.
    name: &'a str,
    unread: Vec<(String, JsValue)>,
    known: Vec<&'static str>,
    /// The first bad value, which `finish` reports.
    refusal: Option<Error>,
}

impl<'a> Options<'a> {
    /// An object or a value that is `undefined` counts as left out.
    fn new(name: &'a str, object: &JsValue) -> Result<Self, Error> {
        let mut options = Self { name, unread: Vec::new(), known: Vec::new(), refusal: None };
        if object.is_undefined() {
            return Ok(options);
        }
        let refuse = || refusal(name, object, "an object of options");
        if !object.is_object() || Array::is_array(object) {
            return Err(refuse());
        }
        for key in Object::keys(object.unchecked_ref::<Object>()) {
            let value = Reflect::get(object, &key).map_err(|_| refuse())?;
            if !value.is_undefined() {
                options.unread.push((key.as_string().unwrap_or_default(), value));
            }
        }
        Ok(options)
    }

    /// The value as it was given, and what an error calls it.
    fn raw(&mut self, key: &'static str) -> Option<(String, JsValue)> {
        self.known.push(key);
        let index = self.unread.iter().position(|(given, _)| given == key)?;
        Some((self.path(key), self.unread.remove(index).1))
    }

    fn path(&self, key: &str) -> String {
        [self.name, key].join(".")
    }

    pub fn take<T: Read>(&mut self, key: &'static str) -> Option<T> {
        let (name, value) = self.raw(key)?;
        T::read(&name, &value).map_err(|error| self.refuse(error)).ok()
    }

    pub fn has(&self, key: &str) -> bool {
        self.unread.iter().any(|(given, _)| given == key)
    }

    /// An option that may not be left out.
    pub fn need<T: Read>(&mut self, key: &'static str) -> Result<T, Error> {
        let (name, value) = self.raw(key).unwrap_or_else(|| (self.path(key), JsValue::UNDEFINED));
        T::read(&name, &value)
    }

    /// Overwrites `field` if the option is given.
    pub fn set<T: Read>(&mut self, key: &'static str, field: &mut T) {
        if let Some(value) = self.take(key) {
            *field = value;
        }
    }

    /// Calls a builder if the option is given.
    pub fn apply<D, T: Read>(&mut self, key: &'static str, def: D, builder: impl FnOnce(D, T) -> D) -> D {
        match self.take(key) {
            Some(value) => builder(def, value),
            None => def,
        }
    }

    /// Calls a builder that takes no value if the option is `true`.
    pub fn flag<D>(&mut self, key: &'static str, def: D, builder: impl FnOnce(D) -> D) -> D {
        if self.take(key) == Some(true) { builder(def) } else { def }
    }

    /// Refuses the object if it gives more than one of these keys. Call it before reading them.
    pub fn at_most_one(&mut self, keys: &[&str]) {
        let mut given = self.unread.iter().map(|(key, _)| key).filter(|key| keys.contains(&key.as_str()));
        if let (Some(first), Some(second)) = (given.next(), given.next()) {
            let error = Error::invalid(self.path(second), format_args!("given beside {first}"), "give one of the two");
            self.refuse(error);
        }
    }

    fn refuse(&mut self, error: Error) {
        self.refusal.get_or_insert(error);
    }

    /// Allows `userData`, which stays in JavaScript.
    pub fn skip_user_data(&mut self) {
        self.raw("userData");
    }

    /// `position` and `rotation`.
    pub fn pose(&mut self) -> Pose<f64> {
        let position = self.take("position").unwrap_or(Point::new(0.0, 0.0, 0.0));
        let rotation: Quat = self.take("rotation").unwrap_or(Quat::IDENTITY);
        Pose::new(position, rotation.to_f64())
    }

    /// `layers` and `collidesWith`, which replace those of `filter`.
    pub fn filter(&mut self, filter: Filter) -> Filter {
        let member_of = self.take("layers").map_or(filter.member_of(), |Layers(bits)| bits);
        let collides_with = self.take("collidesWith").map_or(filter.collides_with(), |Layers(bits)| bits);
        Filter::new(member_of, collides_with)
    }

    /// `frequency` and `dampingRatio`.
    pub fn softness(&mut self) -> Result<Softness, Error> {
        Ok(Softness::new(self.need("frequency")?, self.need("dampingRatio")?))
    }

    fn finish(self) -> Result<(), Error> {
        if let Some((key, _)) = self.unread.first() {
            let known = self.known.join(", ");
            return Err(Error::invalid(self.path(key), "not an option", format_args!("use one of {known}")));
        }
        self.refusal.map_or(Ok(()), Err)
    }
}

/// Reads an object whose options `build` takes.
pub fn build<T>(
    name: &str,
    object: &JsValue,
    build: impl FnOnce(&mut Options) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut options = Options::new(name, object)?;
    let built = build(&mut options)?;
    options.finish().map(|()| built)
}

impl Read for Pose<f64> {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| Ok(options.pose()))
    }
}

impl Read for Softness {
    fn read(name: &str, value: &JsValue) -> Result<Self, Error> {
        build(name, value, |options| options.softness())
    }
}

//! Keeps a private copy of the user's material, so that many nodes can share one and each have its own strands.

use godot::classes::ResourceLoader;
use godot::prelude::*;

use crate::engine::{Watch, call, instantiate};

const SHADER_PATH: &str = "res://addons/taut/hair.gdshader";
/// For a project that has moved the addon, or left the file out of its export.
const SHADER_CODE: &str = include_str!("../demo/addons/taut/hair.gdshader");
/// The uniform that takes the texture of points.
const STRANDS: &str = "strands";

pub struct Material {
    pub own: Variant,
    texture: Variant,
    default_shader: Variant,
    shader: Option<(Variant, Watch)>,
    /// The shader's uniforms, and the values that were last copied.
    uniforms: Vec<(Variant, Variant)>,
}

impl Material {
    pub fn new(texture: Variant) -> Self {
        let own = instantiate("ShaderMaterial");
        Self { own, texture, default_shader: default_shader(), shader: None, uniforms: Vec::new() }
    }

    /// Takes on the shader and parameters of `source`, a `ShaderMaterial`. One with no shader is given the addon's.
    pub fn copy(&mut self, source: Option<&Gd<Resource>>) {
        let mut shader = source.map(|source| source.get("shader")).unwrap_or_default();
        if !shader.booleanize() {
            shader = self.default_shader.clone();
            source.into_iter().for_each(|source| source.clone().set("shader", &shader));
        }
        if self.shader.as_ref().is_none_or(|(old, edits)| *old != shader || edits.has_changed()) {
            self.adopt(shader);
        }
        for (name, old) in &mut self.uniforms {
            let value = source.map(|source| call!(source, "get_shader_parameter", name)).unwrap_or_default();
            if value != *old {
                call!(self.own, "set_shader_parameter", name, value);
                *old = value;
            }
        }
    }

    pub fn set_texture(&mut self, texture: &Variant) {
        if self.texture != *texture {
            self.texture = texture.clone();
            call!(self.own, "set_shader_parameter", STRANDS, texture);
        }
    }

    fn adopt(&mut self, shader: Variant) {
        for (name, _) in self.uniforms.drain(..) {
            call!(self.own, "set_shader_parameter", name, Variant::nil());
        }
        call!(self.own, "set_shader", shader);
        call!(self.own, "set_shader_parameter", STRANDS, self.texture);
        let listed = call!(shader, "get_shader_uniform_list").to::<AnyArray>();
        let names = listed.iter_shared().map(|uniform| call!(uniform, "get", "name"));
        self.uniforms.extend(names.filter(|name| name.to_string() != STRANDS).map(|name| (name, Variant::nil())));
        let edits = Watch::new(shader.to());
        self.shader = Some((shader, edits));
    }
}

fn default_shader() -> Variant {
    let mut loader = ResourceLoader::singleton();
    if let Some(shader) = loader.exists(SHADER_PATH).then(|| loader.load(SHADER_PATH)).flatten() {
        return shader.to_variant();
    }
    let shader = instantiate("Shader");
    call!(shader, "set_code", SHADER_CODE);
    shader
}

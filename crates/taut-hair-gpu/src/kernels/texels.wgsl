// Writes guides to a texture, as `Texels` describes it.

// `records::Framing` writes it.
struct Framing {
    points: mat4x3f,
    across: mat3x3f,
}

// Two items for each guide: the directions across it, the first with its first texel.
@group(0) @binding(4) var<storage> guides: array<vec4u>;
@group(0) @binding(5) var texels: texture_storage_2d<rgba32float, write>;
@group(0) @binding(6) var<uniform> framing: Framing;

fn store_texel(index: u32, value: vec4f) {
    let width = textureDimensions(texels).x;
    textureStore(texels, vec2u(index % width, index / width), value);
}

fn heaviest_turn(strand: Strand) -> vec4f {
    if groom.shelves.bones == 0u || strand_constant(WEIGHTS, strand.slot).x == 0u {
        return UNTURNED;
    }
    return bones[strand_constant(BONES, strand.slot).x].rotation;
}

@compute @workgroup_size(TILE)
fn write_texels(thread: Thread) {
    let strand = strand_of(thread);
    if strand.count == 0u {
        return;
    }
    let start = guides[2u * strand.number].w;
    let turn = heaviest_turn(strand);
    let extras = vec2f(groom.radii[strand.group], groom.tip_separation);
    for (var k = 0u; k < 2u; k++) {
        let axis = bitcast<vec3f>(guides[2u * strand.number + k].xyz) * groom.follow_radius;
        store_texel(start + k, vec4f(framing.across * rotate(turn, axis), extras[k]));
    }
    let root = root_pose(strand, 0u);
    var shown = Shown();
    for (var i = 0u; i < strand.count; i++) {
        shown = show_next(shown, item_of(strand, i));
        store_texel(start + 2u + i, vec4f(framing.points * vec4f(transform(root, shown.place), 1.0), 1.0));
    }
}

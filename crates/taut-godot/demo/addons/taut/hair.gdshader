// Hair as ribbons that face the eye, lit after Kajiya and Kay, "Rendering Fur with Three Dimensional Textures", with
// the two shifted highlights of Scheuermann, "Hair Rendering and Shading".
//
// Ribbons are opaque, so nothing needs sorting. One that is thinner than a pixel covers its share of the pixel's
// samples, which MSAA or TAA turns into a fade. To write your own look, copy this file and keep vertex().
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled;

group_uniforms color;
uniform vec3 base_color : source_color = vec3(0.42, 0.25, 0.13);
/** The wearer's own texture, which is read at each strand's root. */
uniform sampler2D base_albedo : source_color, hint_default_white;
uniform vec3 tip_color : source_color = vec3(0.75, 0.55, 0.33);
/** The share of a strand, back from its tip, that turns to the tip's color. */
uniform float tip_amount : hint_range(0.0, 1.0) = 0.0;
/** How much strands differ in brightness. */
uniform float variation : hint_range(0.0, 1.0) = 0.35;
/** How much darker the roots are, where little light arrives. */
uniform float root_shadow : hint_range(0.0, 1.0) = 0.5;

group_uniforms highlights;
/** The white highlight, from the fibre's surface. */
uniform float primary_strength : hint_range(0.0, 1.0) = 0.12;
uniform float primary_sharpness : hint_range(1.0, 500.0) = 160.0;
uniform float primary_shift : hint_range(-0.5, 0.5) = 0.06;
/** The colored highlight, from light that has passed through the fibre. */
uniform float secondary_strength : hint_range(0.0, 4.0) = 0.7;
uniform float secondary_sharpness : hint_range(1.0, 500.0) = 30.0;
uniform float secondary_shift : hint_range(-0.5, 0.5) = -0.12;

group_uniforms shape;
/** The width at the tip, as a share of that at the root. */
uniform float tip_width : hint_range(0.0, 2.0) = 0.25;

group_uniforms set_by_the_node;
/** For each guide: (across, radius), (across, tip separation), then its points. All but the radius are in the node's frame. */
uniform sampler2D strands : filter_nearest, repeat_disable;

varying vec3 fibre;
varying float along;
/** From -1 to 1: one number for this strand, and one that it shares with its guide. */
varying flat vec2 luck;

vec4 texel(int index) {
	int width = textureSize(strands, 0).x;
	return texelFetch(strands, ivec2(index % width, index / width), 0);
}

// A number from -1 to 1 that looks random. The multiplier is 2^32 over the golden ratio.
float scatter(uint key) {
	for (int i = 0; i < 3; i++) {
		key = ((key ^ (key >> 15u)) + 1u) * 2654435769u;
	}
	return float(key >> 8u) / 8388608.0 - 1.0;
}

// The mesh holds no positions. VERTEX is (the point's number, the ribbon's side, the number of points), UV2 is the
// guide's first texel, UV is its root's texture coordinate, and each instance after the first is a follower.
void vertex() {
	int start = int(UV2.x) + int(UV2.y) * textureSize(strands, 0).x;
	int point = int(VERTEX.x);
	int last = int(VERTEX.z) - 1;
	vec4 first_axis = texel(start);
	vec4 second_axis = texel(start + 1);
	uint key = uint(start) * 251u + uint(INSTANCE_ID) * 3u;
	along = VERTEX.x / float(max(last, 1));
	luck = vec2(scatter(key), scatter(uint(start) * 251u + 250u));

	vec3 offset = INSTANCE_ID == 0 ? vec3(0.0) : first_axis.xyz * scatter(key + 1u) + second_axis.xyz * scatter(key + 2u);
	vec3 place = texel(start + 2 + point).xyz + offset * (1.0 + second_axis.w * VERTEX.x / VERTEX.z);
	vec3 heading = texel(start + 2 + min(point + 1, last)).xyz - texel(start + 2 + max(point - 1, 0)).xyz;
	place = (MODELVIEW_MATRIX * vec4(place, 1.0)).xyz;
	fibre = normalize((MODELVIEW_MATRIX * vec4(heading, 0.0)).xyz + vec3(0.0, 1e-12, 0.0));

	bool is_orthographic = PROJECTION_MATRIX[3][3] == 1.0;
	vec3 to_eye = is_orthographic ? vec3(0.0, 0.0, 1.0) : normalize(-place);
	vec3 sideways = normalize(cross(fibre, to_eye) + vec3(1e-9, 0.0, 0.0));
	VERTEX = place + sideways * (VERTEX.y * first_axis.w * mix(1.0, tip_width, along * along));
	NORMAL = cross(sideways, fibre);
}

void fragment() {
	float tip = tip_amount > 0.0 ? smoothstep(1.0 - tip_amount, 1.0, along) : 0.0;
	vec3 color = mix(base_color * texture(base_albedo, UV).rgb, tip_color, tip);
	float brightness = 1.0 + variation * (0.6 * luck.x + 0.8 * luck.y);
	ALBEDO = color * max(brightness, 0.0) * mix(1.0 - root_shadow, 1.0, smoothstep(0.0, 0.6, along));
	// A ribbon has no back: Godot would turn the normal of one away from the eye.
	NORMAL = faceforward(NORMAL, -VIEW, NORMAL);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}

// A fibre mirrors light into a cone about itself. Its scales tilt that cone along it.
float highlight(vec3 tangent, vec3 normal, vec3 halfway, float shift, float sharpness) {
	float cosine = dot(normalize(tangent + shift * normal), halfway);
	return pow(max(1.0 - cosine * cosine, 1e-6), 0.5 * sharpness);
}

void light() {
	vec3 tangent = normalize(fibre);
	vec3 halfway = normalize(LIGHT + VIEW + vec3(0.0, 1e-6, 0.0));
	float cosine = dot(tangent, LIGHT);
	float sine = sqrt(max(1.0 - cosine * cosine, 0.0));
	// Less of a fibre's lit side is seen as the light goes round behind it.
	float seen = mix(0.25, 1.0, smoothstep(-0.6, 0.7, dot(NORMAL, LIGHT)));
	vec3 arriving = LIGHT_COLOR / PI * ATTENUATION * sine * seen;
	float stray = 0.04 * luck.x + 0.05 * luck.y;
	float primary = highlight(tangent, NORMAL, halfway, primary_shift + stray, primary_sharpness);
	float secondary = highlight(tangent, NORMAL, halfway, secondary_shift + stray, secondary_sharpness);
	DIFFUSE_LIGHT += 0.75 * arriving;
	SPECULAR_LIGHT += arriving * (primary_strength * primary + secondary_strength * secondary * ALBEDO);
}

//! Bad input names its entity once, and the game goes on.

use crate::support::*;

#[test]
fn a_bad_value_is_reported_once_and_the_rest_of_the_body_works() {
    let edits: [(fn(&mut EntityWorldMut), &str); 10] = [
        (|body| _ = body.insert(Collider::sphere(-0.5)), "radius is -0.5"),
        (|body| _ = body.insert(Collider::height_field(0, Vec2::ONE, &[0.0; 4])), "height field"),
        (|body| _ = body.insert(Friction(-1.0)), "friction"),
        (|body| _ = body.insert(ColliderDensity(f32::NAN)), "density"),
        (|body| _ = body.insert(Mass(0.0)), "Mass is 0 kg"),
        (|body| _ = body.insert(LinearDamping(-1.0)), "linear damping"),
        (|body| _ = body.insert(LinearVelocity(Vec3::NAN)), "velocity"),
        (|body| _ = body.insert(ConstantForce(Vec3::NAN)), "force"),
        (|body| _ = body.insert(Transform::from_translation(Vec3::NAN)), "position"),
        (|body| body.get_mut::<Transform>().unwrap().scale = Vec3::ZERO, "scale"),
    ];
    for (edit, words) in edits {
        let mut game = Game::with_ground();
        let body = game.cube([0.0, 1.0, 0.0], TransformInterpolation);
        game.run(1);
        edit(&mut game.entity_mut(body));
        game.assert_refuses(body, words);
        game.run(60);
        assert_near(game.position(body), [0.0, 0.5, 0.0], 0.01);
    }
}

#[test]
fn a_body_that_was_refused_appears_once_it_is_corrected() {
    let mut game = Game::with_ground();
    let body = game.cube([f32::INFINITY; 3], ());
    game.assert_refuses(body, "position");
    *game.edit(body) = at([0.0, 1.0, 0.0]);
    game.run(60);
    assert_close(game.position(body).y, 0.5, 0.01);
}

#[test]
fn other_mistakes_say_their_cure() {
    let mut game = Game::weightless();
    let stretched = game.add((Collider::capsule(1.0, 1.0), at([9.0; 3]).with_scale(Vec3::new(1.0, 2.0, 1.0))));
    game.assert_refuses(stretched, "all equal for a capsule");
    let sheet = game.add((RigidBody::Dynamic, Collider::trimesh(Vec3::AXES, [[0, 1, 2]])));
    game.assert_refuses(sheet, "give it a Mass");
    let nothing = game.add(());
    let joint = game.add(Joint::fixed(sheet, nothing));
    game.assert_refuses(joint, "give an entity that has a RigidBody");
    let joint = game.add(Joint::rope(sheet, stretched, -1.0));
    game.assert_refuses(joint, "length is -1 m");
    let joint = game.add(Joint::fixed(sheet, sheet));
    game.assert_refuses(joint, "different");
    let taken = game.body(sheet).id();
    let twin = game.add(ExternalBody(taken));
    game.assert_refuses(twin, "no other entity");
    game.insert_resource(Gravity(Vec3::NAN));
    game.assert_refuses(None, "gravity");
}

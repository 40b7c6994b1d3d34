//! An app that takes one step in each frame.

use std::ops::{Deref, DerefMut};

pub use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
pub use taut_bevy::prelude::*;

pub const G: f32 = 9.81;

pub struct Game(pub App);

#[derive(Resource)]
struct Inbox<M>(Vec<M>);

fn collect<M: Message + Clone>(app: &mut App) {
    app.insert_resource(Inbox::<M>(Vec::new()));
    app.add_systems(Last, |mut reader: MessageReader<M>, mut inbox: ResMut<Inbox<M>>| {
        inbox.0.extend(reader.read().cloned());
    });
}

impl Game {
    /// It steps at 60 Hz.
    pub fn new() -> Self {
        let mut app = App::new();
        let threads = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(5) };
        app.add_plugins((PhysicsPlugin::default(), MinimalPlugins.set(threads), TransformPlugin));
        app.insert_resource(Time::<Fixed>::from_hz(60.0)).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        collect::<CollisionStart>(&mut app);
        collect::<CollisionEnd>(&mut app);
        collect::<JointBroke>(&mut app);
        collect::<PhysicsError>(&mut app);
        // No time passes in the first frame.
        app.update();
        Self(app)
    }

    pub fn weightless() -> Self {
        let mut game = Self::new();
        game.insert_resource(Gravity(Vec3::ZERO));
        game
    }

    pub fn with_ground() -> Self {
        let mut game = Self::new();
        game.add(Collider::plane());
        game
    }

    pub fn add(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn(bundle).id()
    }

    /// A dynamic cube of 1 m and 1,000 kg.
    pub fn cube(&mut self, place: [f32; 3], more: impl Bundle) -> Entity {
        self.add((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), at(place), more))
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.0.update());
    }

    pub fn read<C: Component + Clone>(&self, entity: Entity) -> C {
        self.get::<C>(entity).unwrap().clone()
    }

    pub fn edit<C: Component<Mutability = bevy::ecs::component::Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.get_mut(entity).unwrap()
    }

    /// In the world, as it is drawn.
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.read::<GlobalTransform>(entity).translation()
    }

    pub fn velocity(&self, entity: Entity) -> Vec3 {
        self.read::<LinearVelocity>(entity).0
    }

    pub fn physics(&self) -> &PhysicsWorld {
        self.resource()
    }

    pub fn body(&self, entity: Entity) -> taut::BodyRef<'_> {
        self.physics().body(self.physics().body_id(entity).unwrap()).unwrap()
    }

    pub fn collider(&self, entity: Entity) -> taut::ColliderRef<'_> {
        self.physics().collider(self.physics().collider_id(entity).unwrap()).unwrap()
    }

    /// The messages since this was last called.
    pub fn take<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.resource_mut::<Inbox<M>>().0)
    }

    /// Asserts that the next step refuses one thing, of this entity and with these words.
    #[track_caller]
    pub fn assert_refuses(&mut self, entity: impl Into<Option<Entity>>, words: &str) {
        self.run(3);
        let errors = self.take::<PhysicsError>();
        assert_eq!(errors.len(), 1, "{words}: {errors:?}");
        assert_eq!(errors[0].entity, entity.into());
        assert!(errors[0].error.to_string().contains(words), "{}", errors[0].error);
    }
}

/// An error that a test did not expect fails it.
impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take::<PhysicsError>(), []);
        }
    }
}

impl Deref for Game {
    type Target = World;

    fn deref(&self) -> &World {
        self.0.world()
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }
}

pub fn at(place: [f32; 3]) -> Transform {
    Transform::from_translation(place.into())
}

#[track_caller]
pub fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>, tolerance: f32) {
    let [found, expected] = [found.into(), expected.into()];
    assert!(found.abs_diff_eq(expected, tolerance), "found {found}, expected {expected} ± {tolerance}");
}

#[track_caller]
pub fn assert_close(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} ± {tolerance}");
}

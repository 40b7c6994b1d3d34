//! A capsule that walks.

use taut::{Character, CharacterDef, Error};

use crate::ids::{TautBodyId, TautColliderId};
use crate::material::TautFilter;
use crate::math::{TautPoint, TautVec3, or_auto, unless_auto};
use crate::pointers::{borrow, borrow_mut, fill, offer, slice};
use crate::query::TautHit;
use crate::reserved::{check_reserved, reserved};
use crate::status::{TautStatus, answer, call, create, destroy, give};
use crate::world::snapshot::TautBytes;
use crate::world::{TautWorld, edit};

/// A capsule that walks up slopes and steps, slides along walls, rides platforms, and pushes bodies and is pushed by them.
/// It has a kinematic body in its world, and the rest of its state is here.
pub struct TautCharacter(Character);

/// Describes a character.
#[repr(C)]
pub struct TautCharacterDef {
    /// Where its feet start.
    pub position: TautPoint,
    pub height: f32,
    pub radius: f32,
    /// If it is zero, up is against the world's gravity.
    pub up: TautVec3,
    /// The steepest slope that it can stand on.
    pub max_slope: f32,
    /// The highest step that it walks up or down.
    pub step_height: f32,
    pub mass: f32,
    /// The greatest force with which it pushes a body that it walks into, in N.
    pub push_force: f32,
    /// How fast it falls, in m/s^2, or TAUT_AUTO for the world's gravity.
    pub gravity: f32,
    /// How fast its feet take away a knock, in m/s^2.
    pub traction: f32,
    /// The force that crushes it when it cannot give way, in N. It may be infinite.
    pub crush_force: f32,
    pub filter: TautFilter,
    pub reserved: [u32; 15],
}

impl From<&CharacterDef> for TautCharacterDef {
    fn from(def: &CharacterDef) -> Self {
        Self {
            position: def.position.into(),
            height: def.height,
            radius: def.radius,
            up: def.up.unwrap_or_default().into(),
            max_slope: def.max_slope,
            step_height: def.step_height,
            mass: def.mass,
            push_force: def.push_force,
            gravity: or_auto(def.gravity),
            traction: def.traction,
            crush_force: def.crush_force,
            filter: def.filter.into(),
            reserved: reserved(),
        }
    }
}

impl TautCharacterDef {
    fn build(&self) -> Result<CharacterDef, Error> {
        check_reserved("character_def", &self.reserved)?;
        let mut def = CharacterDef::new(self.height, self.radius)
            .at(self.position)
            .max_slope(self.max_slope)
            .step_height(self.step_height)
            .mass(self.mass)
            .push_force(self.push_force)
            .traction(self.traction)
            .crush_force(self.crush_force)
            .filter(self.filter.into());
        def.up = self.up.given();
        def.gravity = unless_auto(self.gravity);
        Ok(def)
    }
}

/// A character after its last update.
#[repr(C)]
pub struct TautCharacterState {
    /// Its kinematic body and that body's capsule, as events and hits name them.
    pub body: TautBodyId,
    pub collider: TautColliderId,
    /// Of its feet.
    pub position: TautPoint,
    /// What it stands on. It is in the air unless `ground.found`.
    pub ground: TautHit,
    /// What crushes it, if anything.
    pub crusher: TautHit,
    /// How far a kinematic or fixed crusher has come into it, and the force of a dynamic one, in N.
    pub crush_depth: f32,
    pub crush_force: f32,
    pub up: TautVec3,
    pub velocity: TautVec3,
    /// What is left of its knocks and of the blows of bodies.
    pub knock_velocity: TautVec3,
    pub ground_velocity: TautVec3,
    /// How far its ground turned about its up. Add it to the heading that you steer with.
    pub ground_yaw: f32,
    pub reserved: [u32; 9],
}

impl From<&Character> for TautCharacterState {
    fn from(character: &Character) -> Self {
        let crush = character.crush();
        Self {
            body: character.body().into(),
            collider: character.collider().into(),
            position: character.position().into(),
            ground: character.ground().into(),
            crusher: crush.map(|crush| crush.by).into(),
            crush_depth: crush.map_or(0.0, |crush| crush.depth),
            crush_force: crush.map_or(0.0, |crush| crush.force),
            up: character.up().into(),
            velocity: character.velocity().into(),
            knock_velocity: character.knock_velocity().into(),
            ground_velocity: character.ground_velocity().into(),
            ground_yaw: character.ground_yaw(),
            reserved: [0; _],
        }
    }
}

unsafe fn get<'a>(character: *const TautCharacter) -> Result<&'a Character, Error> {
    Ok(&borrow("character", character)?.0)
}

unsafe fn get_mut<'a>(character: *mut TautCharacter) -> Result<&'a mut Character, Error> {
    Ok(&mut borrow_mut("character", character)?.0)
}

/// A person of 80 kg with this full height and radius, whose feet are at the origin.
#[unsafe(no_mangle)]
pub extern "C" fn taut_default_character_def(height: f32, radius: f32) -> TautCharacterDef {
    (&CharacterDef::new(height, radius)).into()
}

/// Makes a character, and adds its body to a world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_create(
    world: *mut TautWorld,
    def: *const TautCharacterDef,
    character: *mut *mut TautCharacter,
) -> TautStatus {
    create(character, || {
        let def = borrow("def", def)?.build()?;
        Ok(TautCharacter(Character::new(TautWorld::contents_mut(world)?.world_mut(), def)?))
    })
}

/// Copies a character, to keep beside a snapshot of its world. The copy has the same body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_clone(
    character: *const TautCharacter,
    copy: *mut *mut TautCharacter,
) -> TautStatus {
    create(copy, || Ok(TautCharacter(get(character)?.clone())))
}

/// Saves a character, to store beside its world's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_to_bytes(character: *const TautCharacter, bytes: *mut TautBytes) -> TautStatus {
    give(bytes, || Ok(get(character)?.to_bytes().into()))
}

/// Makes a character from what taut_character_to_bytes gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_create_from_bytes(
    data: *const u8,
    size: usize,
    character: *mut *mut TautCharacter,
) -> TautStatus {
    create(character, || Ok(TautCharacter(Character::from_bytes(slice("data", data, size)?)?)))
}

/// Frees a character. Its body stays in the world until you remove it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_destroy(character: *mut TautCharacter) {
    destroy(character);
}

/// Moves it through `dt` seconds in which it wants to walk at this velocity over the ground. Call it after each step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_update(
    character: *mut TautCharacter,
    world: *mut TautWorld,
    walk: TautVec3,
    dt: f64,
) -> TautStatus {
    edit(world, |world| get_mut(character)?.update(world, walk, dt as f32))
}

/// In place of that, to climb, swim or fly: moves it at a velocity in any direction, without gravity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_update_free(
    character: *mut TautCharacter,
    world: *mut TautWorld,
    velocity: TautVec3,
    dt: f64,
) -> TautStatus {
    edit(world, |world| get_mut(character)?.update_free(world, velocity, dt as f32))
}

/// Makes it leave the ground at this speed. It works in the air too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_jump(character: *mut TautCharacter, speed: f32) -> TautStatus {
    call(|| Ok(get_mut(character)?.jump(speed)?))
}

/// Adds a velocity, as a blow does, which its traction takes away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_knock(character: *mut TautCharacter, velocity: TautVec3) -> TautStatus {
    call(|| Ok(get_mut(character)?.knock(velocity)?))
}

/// Puts its feet at a point, at rest. It is moved out of anything that it then overlaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_set_position(
    character: *mut TautCharacter,
    world: *mut TautWorld,
    position: TautPoint,
) -> TautStatus {
    edit(world, |world| get_mut(character)?.set_position(world, position))
}

/// Reads its definition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_get_def(
    character: *const TautCharacter,
    def: *mut TautCharacterDef,
) -> TautStatus {
    answer(def, || Ok(get(character)?.def().into()))
}

/// Changes its definition, as when it crouches. A new `position` moves it there. `fits`, which may be null, is false if
/// there is no room for a new height, radius or up, and then nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_set_def(
    character: *mut TautCharacter,
    world: *mut TautWorld,
    def: *const TautCharacterDef,
    fits: *mut bool,
) -> TautStatus {
    edit(world, |world| {
        let new = borrow("def", def)?.build()?;
        get_mut(character)?.tune(world, |def| *def = new).map(|has_room| offer(fits, has_room))
    })
}

/// Reads where it is, and what it stands on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_get_state(
    character: *const TautCharacter,
    state: *mut TautCharacterState,
) -> TautStatus {
    answer(state, || Ok(get(character)?.into()))
}

/// Lists the walls, ceilings and steep slopes that stopped or turned it in the last update, and the bodies that hit it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taut_character_get_bumps(
    character: *const TautCharacter,
    hits: *mut TautHit,
    capacity: usize,
    count: *mut usize,
) -> TautStatus {
    answer(count, || Ok(fill(hits, capacity, get(character)?.bumps().iter().map(|&hit| hit.into()))?))
}

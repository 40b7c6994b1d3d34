//! One groom at work: it hands the scene's poses to taut, and taut's strands to the ribbons.

use std::rc::Rc;

use godot::prelude::*;
use taut::Pose;
use taut_hair::{Drawing, Groom, GroomId, Hair, HairColliderId, HairSettings, JitterCheck, View};

use crate::collider::Solid;
use crate::mount::{Mount, Placement};
use crate::offload::Backend;
use crate::ribbons::{Framing, Look, Ribbons};
use crate::stepper::Stepper;
use crate::{Result, engine, space};

/// taut takes a shorter frame, in s, for a pause, in which hair does not follow the head.
const LEAST_FRAME: f64 = 1e-9;

/// What the scene says in one frame.
pub struct Frame {
    /// `None` takes in the scene's colliders, and leaves the motion as it is.
    pub dt: Option<f64>,
    pub down: Vector3,
    pub backend: Backend,
    pub colliders: Vec<(Rc<Solid>, Placement)>,
}

/// A collider node, as this hair knows it.
struct Link {
    solid: Rc<Solid>,
    /// Or why taut refused it.
    id: std::result::Result<HairColliderId, String>,
    bones: Vec<usize>,
}

pub struct Simulation {
    stepper: Stepper,
    groom: GroomId,
    settings: HairSettings,
    pub mount: Mount,
    links: Vec<Link>,
    /// Where the groom was in the last frame; `None` before the first.
    placement: Option<Placement>,
    ribbons: Ribbons,
    drawing: Drawing,
    /// How the ribbons were last drawn; `None` before the first time.
    framing: Option<Framing>,
    /// What the ribbons show, if the strands were at rest then: the groom's place, the node's and the camera's.
    drawn: Option<(Placement, Transform3D, Option<View>)>,
    pub jitter: Option<JitterCheck>,
}

impl Simulation {
    /// `up` is the direction, in the groom's own frame, that was up when it was styled.
    pub fn new(
        node: &Gd<Node3D>,
        groom: Groom,
        mut mount: Mount,
        settings: &HairSettings,
        up: Vector3,
    ) -> Result<Self> {
        let mut groom = stretched(groom, mount.stretch)?;
        let mut hair = Hair::new();
        groom.skin = groom.skin.filter(|_| mount.is_skinned());
        let refused = |_| format!("style_up is {up}; give a finite direction that is not zero");
        hair.set_down(space::widened(mount.stretch * -up)).map_err(refused)?;
        let id = hair.add_groom(&groom, guides_only(settings))?;
        let scaled = hair.groom(id);
        mount.centre = space::middle((0..scaled.strand_count()).map(|s| Vector3::from_array(scaled.strand(s)[0])));
        Ok(Self {
            stepper: Stepper::new(hair, id),
            groom: id,
            settings: settings.clone(),
            mount,
            links: Vec::new(),
            placement: None,
            ribbons: Ribbons::new(node, &groom),
            drawing: Drawing::default(),
            framing: None,
            drawn: None,
            jitter: None,
        })
    }

    pub fn set_threads(&mut self, threads: usize) {
        self.stepper.hair.set_threads(threads);
    }

    pub fn reset(&mut self) {
        self.drawn = None;
        self.stepper.reset();
    }

    pub fn is_on_gpu(&self) -> bool {
        self.stepper.is_on_gpu()
    }

    pub fn groom(&self) -> &Groom {
        self.stepper.hair.groom(self.groom)
    }

    pub fn guides(&mut self) -> Vec<[f32; 3]> {
        self.stepper.read_back().guides(self.groom)
    }

    pub fn awake_guides(&mut self) -> usize {
        self.stepper.read_back().awake_guides()
    }

    pub fn drawn_strands(&self) -> usize {
        self.framing.map_or(0, |_| self.stepper.kept_guides() * (1 + self.settings.num_follow_hairs as usize))
    }

    /// The box about the drawn hair. On the GPU the ribbons have only a loose one, so the strands are read.
    pub fn bounds(&mut self) -> Option<Aabb> {
        if self.is_on_gpu() { self.lay_out().filter(|bounds| bounds.is_finite()) } else { self.ribbons.bounds }
    }

    pub fn tune(&mut self, settings: &HairSettings) -> Result<()> {
        if *settings != self.settings {
            self.stepper.set_settings(guides_only(settings))?;
            self.settings = settings.clone();
            self.drawn = None;
        }
        Ok(())
    }

    pub fn advance(&mut self, node: &Gd<Node3D>, frame: Frame) -> Result<()> {
        let dt = frame.dt.unwrap_or(0.0);
        let Some(placement) = self.mount.place(node, dt) else { return Ok(()) };
        let refused = |_| format!("gravity_direction is {}; give a finite direction that is not zero", frame.down);
        self.stepper.hair.set_down(space::widened(frame.down)).map_err(refused)?;
        self.stepper.hair.set_pose(placement.pose)?;
        // The groom's bones were the first to be added, and are each named once.
        placement.bones.iter().enumerate().try_for_each(|(bone, &pose)| self.stepper.hair.set_bone(bone, pose))?;
        let is_new = self.follow(&frame.colliders, placement.pose)? || self.placement.is_none();
        if self.stepper.choose(frame.backend, &self.ribbons) {
            self.drawn = None;
            self.draw(node, None);
        }
        if frame.dt.is_none() && !is_new {
            return Ok(());
        }
        if is_new || dt < LEAST_FRAME {
            self.stepper.hair.teleport(placement.pose)?;
        }
        self.placement = Some(placement);
        let view = engine::view_of(node, self.ribbons.bounds);
        self.stepper.hair.set_view(view.filter(|view| view.camera.is_finite()))?;
        self.stepper.update(dt)?;
        if let Some(jitter) = self.jitter.as_mut().filter(|_| dt >= LEAST_FRAME) {
            jitter.observe(self.stepper.read_back());
        }
        self.draw(node, view);
        Ok(())
    }

    /// Adds, removes and moves colliders to match the scene's. Returns whether any is new.
    fn follow(&mut self, colliders: &[(Rc<Solid>, Placement)], head: Pose<f64>) -> Result<bool> {
        let is_gone = |link: &mut Link| !colliders.iter().any(|(solid, _)| Rc::ptr_eq(solid, &link.solid));
        self.links
            .extract_if(.., is_gone)
            .flat_map(|link| link.id)
            .try_for_each(|id| self.stepper.hair.remove_collider(id))?;
        let known = self.links.len();
        for (solid, placement) in colliders {
            let index = self.links.iter().position(|link| Rc::ptr_eq(solid, &link.solid)).unwrap_or_else(|| {
                let id = self
                    .stepper
                    .hair
                    .add_collider(solid.collider())
                    .map_err(|error| format!("{}: {error}", solid.name));
                let bones =
                    solid.skin.iter().flat_map(|skin| &skin.bones).filter_map(|name| self.stepper.hair.bone(name));
                self.links.push(Link { solid: Rc::clone(solid), id, bones: bones.collect() });
                self.links.len() - 1
            });
            let Link { id: Ok(id), bones, .. } = &self.links[index] else { continue };
            let pose = if solid.worn { placement.pose.relative_to(head) } else { placement.pose };
            if bones.is_empty() {
                self.stepper.hair.set_collider_pose(*id, pose * solid.offset())?;
            }
            bones
                .iter()
                .zip(&placement.bones)
                .try_for_each(|(&bone, &bent)| self.stepper.hair.set_bone(bone, pose * bent))?;
        }
        Ok(self.links.len() > known)
    }

    pub fn dress(&mut self, look: &Look) {
        self.ribbons.dress(look);
    }

    fn draw(&mut self, node: &Gd<Node3D>, view: Option<View>) {
        let Some(placement) = &self.placement else { return };
        let own = engine::drawn_transform(node);
        let at_rest = !self.is_on_gpu() && self.stepper.hair.awake_guides() == 0;
        let state = at_rest.then(|| (placement.clone(), own, view.filter(|_| self.settings.lod_enabled)));
        if !node.is_visible_in_tree() || (at_rest && state == self.drawn) {
            return;
        }
        self.drawn = state;

        // Going back through the scale that was built in, and forward through today's, shows a new scale at once.
        let stretch = self.mount.stretch;
        let head = own.affine_inverse() * placement.frame * Transform3D::new(stretch.inverse(), Vector3::ZERO);
        let across = head.basis * space::size_of(stretch);
        let framing = Framing { head, across, width: space::size_of(placement.frame.basis) };
        self.framing = Some(framing);
        if let Some((texture, bounds)) = self.stepper.draw_on_gpu(&framing) {
            self.ribbons.show(&texture, bounds, &self.settings);
        } else if let Some(bounds) = self.lay_out() {
            self.ribbons.upload(bounds, &self.settings);
        }
    }

    fn lay_out(&mut self) -> Option<Aabb> {
        let Placement { pose, bones, .. } = self.placement.as_ref()?;
        self.stepper.read_back().draw(self.groom, pose.position, &mut self.drawing);
        Some(self.ribbons.lay_out(&self.drawing, *pose, bones, self.framing.as_ref()?, &self.settings))
    }

    /// The colliders that taut refused, and what the GPU did.
    pub fn refusals(&self) -> impl Iterator<Item = String> {
        self.links.iter().filter_map(|link| link.id.clone().err()).chain(self.stepper.fault.clone())
    }

    /// What the hair checks find. It takes about as long as loading the groom.
    pub fn check(&self) -> Vec<String> {
        let owner = |id| self.links.iter().find(|link| link.id == Ok(id));
        let describe = |finding: taut_hair::Finding| match finding.collider.and_then(owner) {
            Some(link) => format!("{}: {finding} ({})", link.solid.name, finding.cause.name()),
            None => format!("{finding} ({})", finding.cause.name()),
        };
        self.stepper.check().into_iter().map(describe).collect()
    }
}

/// The shader makes the followers.
fn guides_only(settings: &HairSettings) -> HairSettings {
    let mut settings = settings.clone();
    settings.num_follow_hairs = 0;
    settings
}

fn stretched(groom: Groom, stretch: Basis) -> Result<Groom> {
    if stretch == Basis::IDENTITY {
        return Ok(groom);
    }
    let mut made = Groom::default();
    for strand in 0..groom.strand_count() {
        made.add_strand(
            groom.strand(strand).iter().map(|&point| (stretch * Vector3::from_array(point)).to_array()),
            1,
        )?;
        let pinned = groom.pinned()[groom.range(strand)].iter().enumerate().filter(|(_, pinned)| **pinned);
        pinned.for_each(|(point, _)| made.pin(strand, point));
    }
    made.uvs = groom.uvs;
    made.skin = groom.skin;
    Ok(made)
}

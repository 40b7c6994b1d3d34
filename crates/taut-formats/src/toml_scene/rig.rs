//! Reads actuators, tendons, fluid drag, sensors and keyframes.

use taut_scene::{
    Activation, Actuator, Adhesion, BodyState, DragBox, Keyframe, Measure, Mount, Obstacle, Sensor, Span, Tendon,
    Transmission,
};

use super::Reader;
use super::names::QUANTITIES;
use super::sensors::{SCAN_KEYS, WRENCH_KEYS};
use super::shapes::{POSE_KEYS, SHAPE_KEYS, pose};
use super::value::{Keys, Table, Value};
use crate::{Result, suggest};

pub(super) const RIG_KEYS: Keys = &["actuator", "tendon", "drag", "sensor", "camera", "keyframe"];

/// One axis with its gear, or a list of such tables.
const TRANSMISSION_KEYS: Keys = &["joint", "joint_axis", "gear", "joints"];
const LAW_KEYS: Keys = &["gain", "bias", "integrate", "time_constant", "control", "activation"];
const RANGE_KEYS: Keys = &["control_range", "activation_range", "force_range"];

fn range(value: Value) -> Result<[f64; 2]> {
    let [lower, upper] = value.array(Value::unbounded)?;
    if lower > upper || lower == f64::INFINITY || upper == f64::NEG_INFINITY {
        return Err(value.error("nothing lies within these", "give the lower bound first"));
    }
    Ok([lower, upper])
}

/// Three coefficients, or the first alone.
fn affine(value: Value) -> Result<[f64; 3]> {
    if value.is_list() { value.array(Value::number) } else { Ok([value.number()?, 0.0, 0.0]) }
}

impl<'a> Reader<'a> {
    pub(super) fn rig(&mut self, root: &Table<'a>) -> Result<()> {
        root.sections("actuator")?.into_iter().try_for_each(|section| self.actuator(section))?;
        root.sections("tendon")?.into_iter().try_for_each(|section| self.tendon(section))?;
        root.sections("drag")?.into_iter().try_for_each(|section| self.drag(section))?;
        root.sections("sensor")?.into_iter().try_for_each(|section| self.sensor(section))?;
        root.sections("camera")?.into_iter().try_for_each(|section| self.camera(section))?;
        root.sections("keyframe")?.into_iter().try_for_each(|section| self.keyframe(section))
    }

    fn transmission(&self, table: &Table<'a>) -> Result<Transmission> {
        let term = |table: &Table<'a>| {
            Ok((self.coupled_axis(table, "joint")?, table.read("gear", Value::number)?.unwrap_or(1.0)))
        };
        if table.get("path").is_some() && TRANSMISSION_KEYS.iter().all(|key| table.get(key).is_none()) {
            return Ok(Vec::new());
        }
        let Some(list) = table.get("joints") else { return Ok(vec![term(table)?]) };
        table.forbid(&TRANSMISSION_KEYS[..3], "`joints` is given too")?;
        list.list(|item| term(&item.table(&[&TRANSMISSION_KEYS[..3]])?))
    }

    pub(super) fn own_body(&self, table: &Table<'a>) -> Result<usize> {
        let name = table.need("body")?;
        self.find_body(name)?.ok_or_else(|| name.error("this needs a body", "name one, which may be fixed"))
    }

    pub(super) fn mount(&self, table: &Table<'a>) -> Result<Mount> {
        Ok(Mount { body: self.own_body(table)?, pose: pose(table)? })
    }

    /// A table of a body and a pose within it.
    fn inline_mount(&self, value: Value<'a>) -> Result<Mount> {
        self.mount(&value.table(&[&["body"], POSE_KEYS])?)
    }

    fn path(&self, table: &Table<'a>) -> Result<Vec<Span>> {
        let spans = table.sections("path")?.into_iter().map(|item| {
            let item = item.table(&[&["from", "to", "around", "weight"]])?;
            let mut span = Span::new(self.inline_mount(item.need("from")?)?, self.inline_mount(item.need("to")?)?);
            span.obstacle = item.read("around", |obstacle| self.obstacle(obstacle))?;
            item.set("weight", &mut span.weight, Value::number)?;
            Ok(span)
        });
        spans.collect()
    }

    fn obstacle(&self, value: Value<'a>) -> Result<Obstacle> {
        let table = value.table(&[&["body", "sphere", "cylinder", "side"], POSE_KEYS])?;
        let radius = table.one_of(&["sphere", "cylinder"])?.map_or_else(|| table.need("cylinder"), Ok)?;
        let mut obstacle = Obstacle::new(self.mount(&table)?, radius.positive()?);
        obstacle.is_cylinder = radius.key == "cylinder";
        obstacle.side = table.read("side", |side| self.inline_mount(side))?;
        Ok(obstacle)
    }

    fn actuator(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&[&["name", "path", "adhesion"], TRANSMISSION_KEYS, LAW_KEYS, RANGE_KEYS])?;
        let mut actuator = Actuator::motor(self.name(&table)?, Vec::new());
        if let Some(adhesion) = table.get("adhesion") {
            table.forbid(&[TRANSMISSION_KEYS, &["path"]].concat(), "`adhesion` is given too")?;
            let given = adhesion.table(&[&["body", "reach"]])?;
            let reach = given.read("reach", Value::at_least_zero)?.unwrap_or(0.0);
            actuator.adhesion = Some(Adhesion { body: self.own_body(&given)?, reach });
        } else {
            actuator.transmission = self.transmission(&table)?;
            actuator.path = self.path(&table)?;
        }
        table.set("gain", &mut actuator.gain, affine)?;
        table.set("bias", &mut actuator.bias, affine)?;
        actuator.dynamics = match table.one_of(&["integrate", "time_constant"])? {
            Some(lag) if lag.key == "time_constant" => Activation::Filter { time_constant: lag.positive()? },
            Some(integrate) if integrate.flag()? => Activation::Integrator,
            _ => Activation::Instant,
        };
        table.set("control", &mut actuator.control, Value::number)?;
        table.set("activation", &mut actuator.activation, Value::number)?;
        table.set("control_range", &mut actuator.control_range, range)?;
        table.set("activation_range", &mut actuator.activation_range, range)?;
        table.set("force_range", &mut actuator.force_range, range)?;
        self.loaded.scene.rig.actuators.push(actuator);
        Ok(())
    }

    fn tendon(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&[&["name", "path", "stiffness", "damping", "rest"], TRANSMISSION_KEYS])?;
        let mut tendon = Tendon::new(self.name(&table)?, self.transmission(&table)?);
        tendon.path = self.path(&table)?;
        table.set("stiffness", &mut tendon.stiffness, Value::at_least_zero)?;
        table.set("damping", &mut tendon.damping, Value::at_least_zero)?;
        table.set(
            "rest",
            &mut tendon.rest,
            |rest| if rest.is_list() { range(rest) } else { Ok([rest.number()?; 2]) },
        )?;
        self.loaded.scene.rig.tendons.push(tendon);
        Ok(())
    }

    fn drag(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&[&["body", "size", "density", "viscosity", "wind"], &POSE_KEYS[1..]])?;
        let size = table.need("size")?.triple(Value::at_least_zero)?;
        let mut drag = DragBox::new(self.own_body(&table)?, size.into());
        drag.rotation = pose(&table)?.rotation;
        table.set("density", &mut drag.density, Value::at_least_zero)?;
        table.set("viscosity", &mut drag.viscosity, Value::at_least_zero)?;
        table.set("wind", &mut drag.wind, Value::vector)?;
        self.loaded.scene.rig.drag_boxes.push(drag);
        Ok(())
    }

    fn sensor(&mut self, section: Value<'a>) -> Result<()> {
        const OWN_KEYS: Keys = &["name", "type", "cutoff"];
        let table = section.table(&[
            OWN_KEYS,
            &["body", "reference"],
            POSE_KEYS,
            SHAPE_KEYS,
            TRANSMISSION_KEYS,
            SCAN_KEYS,
            &WRENCH_KEYS[1..],
        ])?;
        let kind = table.need("type")?;
        let measure = match kind.text()? {
            "joint_position" => Measure::Position(self.transmission(&section.table(&[OWN_KEYS, TRANSMISSION_KEYS])?)?),
            "joint_velocity" => Measure::Velocity(self.transmission(&section.table(&[OWN_KEYS, TRANSMISSION_KEYS])?)?),
            "touch" => {
                section.table(&[OWN_KEYS, &["body"], POSE_KEYS, SHAPE_KEYS])?;
                Measure::Touch { mount: self.mount(&table)?, zone: self.needed_shape(&table)? }
            }
            "lidar" => self.lidar(&section.table(&[OWN_KEYS, &["body"], POSE_KEYS, SCAN_KEYS])?)?,
            "force_torque" => self.force_torque(&section.table(&[OWN_KEYS, &["body"], POSE_KEYS, WRENCH_KEYS])?)?,
            other => {
                let special = ["joint_position", "joint_velocity", "touch", "lidar", "force_torque"];
                let known = QUANTITIES.iter().map(|word| word.0).chain(special);
                let unknown = |_| kind.error("there is no such type of sensor", suggest(other, known));
                let quantity = kind.choice(QUANTITIES).map_err(unknown)?;
                section.table(&[OWN_KEYS, &["body", "reference"], POSE_KEYS])?;
                let reference = table.read("reference", |frame| self.inline_mount(frame))?;
                Measure::AtMount { quantity, mount: self.mount(&table)?, reference }
            }
        };
        let mut sensor = Sensor::new(self.name(&table)?, measure);
        table.set("cutoff", &mut sensor.cutoff, Value::cap)?;
        self.loaded.scene.rig.sensors.push(sensor);
        Ok(())
    }

    fn keyframe(&mut self, section: Value<'a>) -> Result<()> {
        let table = section.table(&[&["name", "bodies", "joints", "actuators"]])?;
        let mut keyframe = Keyframe::new(self.name(&table)?);
        for item in table.sections("bodies")? {
            let item = item.table(&[&["body", "velocity", "angular_velocity"], POSE_KEYS])?;
            let mut state = BodyState { pose: pose(&item)?, ..BodyState::default() };
            item.set("velocity", &mut state.linear_velocity, Value::vector)?;
            item.set("angular_velocity", &mut state.angular_velocity, Value::vector)?;
            keyframe.bodies.push((self.own_body(&item)?, state));
        }
        for item in table.sections("joints")? {
            let item = item.table(&[&["joint", "joint_axis", "near"]])?;
            keyframe.positions.push((self.coupled_axis(&item, "joint")?, item.need("near")?.number()?));
        }
        let rig = &mut self.loaded.scene.rig;
        for item in table.sections("actuators")? {
            let item = item.table(&[&["actuator", "control", "activation"]])?;
            let named = item.need("actuator")?;
            let name = named.text()?;
            let known = rig.actuators.iter().map(|actuator| actuator.name.as_str());
            let index = rig
                .actuator_index(name)
                .ok_or_else(|| named.error("there is no such actuator", suggest(name, known)))?;
            let [control, activation] = ["control", "activation"].map(|key| item.read(key, Value::number));
            keyframe.actuators.push((index, [control?.unwrap_or(0.0), activation?.unwrap_or(0.0)]));
        }
        rig.keyframes.push(keyframe);
        Ok(())
    }
}

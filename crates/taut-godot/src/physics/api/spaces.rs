//! The server's own life, and its spaces.

use godot::prelude::*;

use crate::Result;
use crate::physics::callbacks::flush;
use crate::physics::convert::{checked_index, not_negative};
use crate::physics::ffi::Methods;
use crate::physics::later::{later, warn_once};
use crate::physics::server::Server;
use crate::physics::space::{LINEAR_SLEEP_THRESHOLD, PARAMETERS, Space};

pub fn add(methods: &mut Methods) {
    // The step is taken on the caller's thread, so there is nothing to wait for.
    for name in ["init", "sync", "end_sync"] {
        methods.add(name, |_, ()| Ok(()));
    }
    methods.set("finish", |server, ()| Ok((server, Server::new())));
    methods.set("set_active", |server, is_active: bool| Ok((&mut server.is_active, is_active)));
    methods.add("step", |server, dt: f32| {
        server.step(dt);
        Ok(())
    });
    methods.add("flush_queries", |server, ()| {
        if server.is_active {
            later(flush);
        }
        Ok(())
    });
    methods.add("is_flushing_queries", |server, ()| Ok(server.is_flushing));
    methods.add("free_rid", Server::free);
    methods.add("get_process_info", |server, info: i64| {
        let info = checked_index("the kind of information", info, 3)?;
        let reports = server.spaces.values().filter(|space| space.is_active).map(|space| space.world.report());
        Ok(reports.map(|report| [report.awake_bodies, report.constraints, report.islands][info] as i64).sum::<i64>())
    });

    methods.add("space_create", |server, ()| Ok(server.spaces.insert(Space::new)));
    methods.set("space_set_active", |server, (space, is_active): (Rid, bool)| {
        Ok((&mut server.spaces.get_mut(space)?.is_active, is_active))
    });
    methods.add("space_is_active", |server, space: Rid| Ok(server.spaces.get(space)?.is_active));
    methods.add("space_set_param", set_parameter);
    methods.add("space_get_param", |server, (space, parameter): (Rid, i64)| {
        Ok(server.spaces.get(space)?.parameters[checked_index("the parameter", parameter, PARAMETERS.len())?])
    });
    methods.add("space_get_direct_state", |server, space: Rid| Ok(server.spaces.get(space)?.state.pointer()));
    methods.set("space_set_debug_contacts", |server, (space, most): (Rid, i64)| {
        Ok((&mut server.spaces.get_mut(space)?.debug_contacts, most.max(0) as usize))
    });
    methods.add("space_get_contacts", |server, space: Rid| {
        Ok(PackedVector3Array::from(server.spaces.get(space)?.contact_points()))
    });
    methods.add("space_get_contact_count", |server, space: Rid| {
        Ok(server.spaces.get(space)?.contact_points().len() as i64)
    });
}

fn set_parameter(server: &mut Server, (space, parameter, value): (Rid, i64, f32)) -> Result<()> {
    let index = checked_index("the parameter", parameter, PARAMETERS.len())?;
    let name = PARAMETERS[index];
    let space = server.spaces.get_mut(space)?;
    if std::mem::replace(&mut space.parameters[index], not_negative(name, value)?) == value {
        return Ok(());
    }
    if index != LINEAR_SLEEP_THRESHOLD {
        warn_once(0, format_args!("a space's `{name}` does nothing; see the project settings under physics/taut_3d"));
    }
    space.members.clone().into_iter().try_for_each(|member| server.edit(member).map(drop))
}

<mujoco model="arm">
  <compiler angle="degree" eulerseq="zyx"/>
  <option timestep="0.004" density="1.2" viscosity="0.001"><flag energy="enable"/></option>
  <default>
    <joint damping="0.5" armature="0.01"/>
    <geom type="capsule" size="0.04" friction="0.8"/>
    <default class="finger">
      <joint type="slide" range="0 0.04" frictionloss="0.1"/>
      <position kp="50" dampratio="1" inheritrange="1"/>
    </default>
  </default>
  <asset>
    <mesh name="palm" file="cube.obj" scale="0.1 0.1 0.05"/>
    <mesh name="tip" vertex="0 0 0 0.02 0 0 0 0.02 0 0 0 0.02"/>
    <hfield name="hill" nrow="2" ncol="2" size="1 1 0.1 0.1" elevation="0 1 2 3"/>
    <material name="steel" rgba="0.6 0.6 0.7 1"/>
  </asset>
  <worldbody>
    <geom name="hill" type="hfield" hfield="hill"/>
    <geom name="post" type="cylinder" size="0.1 0.1" pos="0.2 0 1.5" zaxis="0 1 0"/>
    <site name="hook" pos="0 0 2"/>
    <body name="upper" pos="0 0 1" euler="30 0 0">
      <joint name="yaw" axis="0 0 1" range="-90 90"/>
      <joint name="pitch" axis="0 1 0" springdamper="0.1 1" ref="10"/>
      <geom name="upper" fromto="0 0 0 0.4 0 0" material="steel"/>
      <frame pos="0.4 0 0" axisangle="1 0 0 90">
        <body name="hand" gravcomp="1">
          <joint name="wrist" type="ball" stiffness="2"/>
          <geom name="palm" type="mesh" mesh="palm" condim="4" priority="1"/>
          <site name="imu" type="box" size="0.01 0.01 0.01"/>
          <body name="left" pos="0.1 0 0" childclass="finger">
            <joint name="left" axis="0 1 0"/>
            <geom type="mesh" mesh="tip"/>
          </body>
          <body name="right" pos="0.1 0.1 0" childclass="finger">
            <joint name="right" axis="0 -1 0"/>
            <inertial pos="0 0 0" mass="0.1" fullinertia="0.002 0.002 0.002 0.0001 0 0"/>
          </body>
        </body>
      </frame>
    </body>
    <body name="target" mocap="true" pos="1 1 1"/>
    <body name="ball" pos="1 1 1"><freejoint/><geom name="ball" type="sphere"/><site name="eye"/></body>
  </worldbody>
  <contact><exclude body1="upper" body2="left"/><pair geom1="ball" geom2="upper" friction="0.8 0.8"/></contact>
  <tendon>
    <fixed name="grip" stiffness="5" springlength="0 0.01"><joint joint="left" coef="1"/><joint joint="right" coef="1"/></fixed>
    <spatial name="cord" range="0 2" damping="1"><site site="hook"/><site site="eye"/></spatial>
    <spatial name="biceps" stiffness="9"><site site="hook"/><geom geom="post" sidesite="hook"/><site site="imu"/></spatial>
  </tendon>
  <equality><joint joint1="left" joint2="right"/><weld body1="ball" body2="target" solref="0.02 1"/></equality>
  <actuator>
    <position name="left" class="finger" joint="left"/>
    <general name="grip" tendon="grip" dyntype="filter" dynprm="0.1" gainprm="3" forcerange="-2 2"/>
    <velocity name="yaw" joint="yaw" kv="4"/>
  </actuator>
  <sensor>
    <accelerometer name="accel" site="imu"/>
    <touch name="touch" site="imu" cutoff="10"/>
    <tendonpos name="cord" tendon="cord"/>
    <framequat name="attitude" objtype="geom" objname="palm" reftype="body" refname="upper"/>
  </sensor>
  <keyframe><key name="home" qpos="0.1 0.2 1 0 0 0 0.01 0.01" ctrl="0.01 1 0" act="0.5" mpos="1 1 1.1"/></keyframe>
</mujoco>

<mujoco model="lift">
  <option timestep="0.01"/>
  <worldbody>
    <body name="cabin">
      <joint name="shaft" type="slide" axis="0 0 1"/>
      <geom type="sphere" size="0.2" mass="2"/>
      <site name="imu"/>
    </body>
  </worldbody>
  <actuator><motor name="winch" joint="shaft" gear="10"/></actuator>
  <sensor>
    <accelerometer name="imu" site="imu"/>
    <jointpos name="height" joint="shaft"/>
  </sensor>
  <keyframe><key name="high" qpos="3"/></keyframe>
</mujoco>

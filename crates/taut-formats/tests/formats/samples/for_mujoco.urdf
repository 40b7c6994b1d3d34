<robot name="lever">
  <mujoco>
    <compiler meshdir="." strippath="true" balanceinertia="true" boundmass="0.01" boundinertia="0.001"
              settotalmass="4" inertiafromgeom="auto"/>
    <option timestep="0.004" gravity="0 0 -9">
      <flag contact="disable"/>
    </option>
  </mujoco>
  <link name="base">
    <inertial>
      <mass value="3"/>
      <inertia ixx="1" iyy="1" izz="4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="lever">
    <collision>
      <geometry><mesh filename="package://lever/meshes/cube.obj" scale="0.1 0.1 0.1"/></geometry>
    </collision>
  </link>
  <joint name="pivot" type="continuous">
    <origin xyz="0 0 0.5"/>
    <parent link="base"/>
    <child link="lever"/>
  </joint>
  <gazebo reference="lever">
    <sensor name="imu" type="imu"><pose>0.1 0 0 0 0 0</pose></sensor>
  </gazebo>
  <gazebo reference="pivot">
    <sensor name="load" type="force_torque"><force_torque><frame>parent</frame></force_torque></sensor>
  </gazebo>
</robot>

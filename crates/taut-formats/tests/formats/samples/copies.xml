<mujoco model="copies">
  <asset>
    <model name="arm" file="arm.xml"/>
  </asset>
  <worldbody>
    <site name="hook" pos="0 0 3"/>
    <camera name="above" pos="0 0 5" mode="targetbody" target="post" fovy="60" resolution="64 48"/>
    <body name="post" pos="3 0 0">
      <joint name="swivel"/>
      <geom size="0.1"/>
      <camera name="chase" pos="0 -2 0" xyaxes="1 0 0 0 0 1" mode="trackcom"/>
    </body>
    <frame pos="0 1 0">
      <attach body="post" prefix="second_"/>
    </frame>
    <replicate count="3" offset="0.5 0 0" euler="0 0 20" sep="-">
      <body name="bob" pos="0 2 2">
        <joint name="swing" axis="0 1 0"/>
        <geom size="0.1" pos="0 0 -0.5"/>
        <site name="eye" pos="0 0 -0.4"/>
      </body>
    </replicate>
    <frame pos="0 -3 0">
      <attach model="arm" prefix="arm_"/>
    </frame>
  </worldbody>
  <tendon>
    <spatial name="cord" stiffness="2">
      <site site="hook"/>
      <site site="eye"/>
    </spatial>
  </tendon>
  <actuator>
    <cylinder name="piston" joint="swing" diameter="0.1" timeconst="0.2"/>
    <motor name="turn" joint="swivel"/>
  </actuator>
</mujoco>

<?xml version="1.0" encoding="UTF-8"?>
<!-- Annotations would need javax.persistence under Boot 2 and jakarta.persistence later. -->
<entity-mappings xmlns="http://xmlns.jcp.org/xml/ns/persistence/orm" version="2.2">
  <entity class="shop.Product" access="FIELD">
    <attributes>
      <id name="id"/>
    </attributes>
  </entity>
</entity-mappings>
